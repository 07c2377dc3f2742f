#pragma once

#include "query/search.hpp"

namespace instep::physics {

/// Asks many questions about one probe in a small part of a world, as a character does in its move. It
/// searches the trees once for all of them, and rules most shapes out by a face before the exact tests.
///
/// No shape may move, come or go while it lives.
class LocalQueries {
public:
    /// The probe's hull is around its origin. `margin` is how far from one question the next is likely to
    /// reach, and changes no answer.
    LocalQueries(const Model& model, const Hull& probe, const QueryFilter& filter, Length margin)
        : model_(&model), probe_(probe), filter_(filter), margin_(margin) {}

    /// As `cast_shape` and `cast_shape_all`, between places within the range.
    std::optional<CastHit> cast(Vec2 from, Vec2 to);
    std::vector<CastHit> cast_all(Vec2 from, Vec2 to);

    /// As `nearby`. The filter must see nothing that the constructor's does not.
    std::vector<Proximity> nearby(Vec2 place, Wide reach, const QueryFilter& filter);

private:
    void gather(const Aabb& region);
    Shortlist select(Vec2 from, Vec2 to, Length reach);

    const Model* model_;
    Hull probe_;
    QueryFilter filter_;
    Length margin_;
    std::vector<BoundedShape> shapes_;
    /// Of `shapes_`, as selected for the last question.
    Neighbourhood near_{};
};

}  // namespace instep::physics
