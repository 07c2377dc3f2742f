// Flips diagonals until the triangulation is Delaunay, as Lawson did, and then drops those that no corner
// needs, as Hertel and Mehlhorn did.
#include "outline/convex_pieces.hpp"

#include <instep/core/limits.hpp>

#include <algorithm>
#include <map>
#include <tuple>

namespace instep::physics::planar {
namespace {

/// Pieces that know their neighbours.
class Mesh {
public:
    explicit Mesh(std::vector<Piece> given) : pieces(given.size()) {
        for (std::size_t index = 0; index < given.size(); ++index) {
            set(index, std::move(given[index]));
        }
    }

    /// An empty one has been merged into another.
    std::vector<Piece> pieces;

    void set(std::size_t index, Piece piece) {
        for (std::size_t i = 0; i < piece.size(); ++i) {
            owners_[key(piece[i], piece[(i + 1) % piece.size()])] = index;
        }
        pieces[index] = std::move(piece);
    }

    /// The piece that has this side; the count of pieces if none has.
    [[nodiscard]] std::size_t left_of(Vertex from, Vertex onto) const {
        const auto found = owners_.find(key(from, onto));
        return found == owners_.end() ? pieces.size() : found->second;
    }

    /// A piece's corners, beginning at one.
    [[nodiscard]] Piece starting_at(std::size_t index, Vertex corner) const {
        Piece piece = pieces[index];
        std::rotate(piece.begin(), std::find(piece.begin(), piece.end(), corner), piece.end());
        return piece;
    }

    void forget(Vertex a, Vertex b) {
        owners_.erase(key(a, b));
        owners_.erase(key(b, a));
    }

    /// The sides that two pieces share, each once.
    [[nodiscard]] Edges diagonals() const {
        Edges found;
        for (const Piece& piece : pieces) {
            for (std::size_t i = 0; i < piece.size(); ++i) {
                const Vertex next = piece[(i + 1) % piece.size()];
                if (precedes(piece[i], next) && left_of(next, piece[i]) < pieces.size()) {
                    found.push_back({piece[i], next, {}});
                }
            }
        }
        return found;
    }

private:
    using Key = std::tuple<std::int64_t, std::int64_t, std::int64_t, std::int64_t>;

    static Key key(Vertex a, Vertex b) { return {a.x.raw, a.y.raw, b.x.raw, b.y.raw}; }

    std::map<Key, std::size_t> owners_;
};

/// Whether the angles at c, left of ab, and at d, right of it, add up to more than half a turn: whether the
/// sum of their cotangents is negative.
bool wants_flip(Vertex a, Vertex b, Vertex c, Vertex d) {
    const Q<32> at_c = dot(a - c, b - c);
    const Q<32> at_d = dot(a - d, b - d);
    const detail::TwoWords of_c = detail::multiply(detail::magnitude(at_c.raw), bits_of(turn(b, a, d).raw));
    const detail::TwoWords of_d = detail::multiply(detail::magnitude(at_d.raw), bits_of(turn(a, b, c).raw));
    return at_c.raw < 0 ? at_d.raw < 0 || of_d < of_c : at_d.raw < 0 && of_c < of_d;
}

void make_delaunay(Mesh& mesh) {
    for (Edges pending = mesh.diagonals(); !pending.empty();) {
        const Vertex a = pending.back().from;
        const Vertex b = pending.back().onto;
        pending.pop_back();
        const std::size_t left = mesh.left_of(a, b);
        const std::size_t right = mesh.left_of(b, a);
        if (std::max(left, right) == mesh.pieces.size()) {
            continue;
        }
        const Vertex c = mesh.starting_at(left, a)[2];
        const Vertex d = mesh.starting_at(right, b)[2];
        if (wants_flip(a, b, c, d)) {
            mesh.forget(a, b);
            mesh.set(left, {c, a, d});
            mesh.set(right, {d, b, c});
            pending.insert(pending.end(), {{a, c, {}}, {a, d, {}}, {b, c, {}}, {b, d, {}}});
        }
    }
}

/// Its corners, without those at which it goes straight on; none if it is not convex.
Piece strict_corners(const Piece& piece) {
    Piece corners;
    for (std::size_t i = 0; i < piece.size(); ++i) {
        const Q<32> bend =
            turn(piece[(i + piece.size() - 1) % piece.size()], piece[i], piece[(i + 1) % piece.size()]);
        if (bend.raw < 0) {
            return {};
        }
        if (bend.raw > 0) {
            corners.push_back(piece[i]);
        }
    }
    return corners;
}

/// About the least height of a triangle.
Q<16> height_of(const Piece& triangle) {
    const Q<16> longest =
        max(max(rough_length(triangle[1] - triangle[0]), rough_length(triangle[2] - triangle[1])),
            rough_length(triangle[0] - triangle[2]));
    return quotient<16>(turn(triangle[0], triangle[1], triangle[2]), longest);
}

/// The diagonals of the thinnest triangles come first, since those most need a neighbour.
Edges diagonals_by_need(const Mesh& mesh) {
    const Edges diagonals = mesh.diagonals();
    std::vector<std::pair<std::int64_t, std::size_t>> order;
    for (const auto& [a, b, winding] : diagonals) {
        order.emplace_back(
            min(height_of(mesh.pieces[mesh.left_of(a, b)]), height_of(mesh.pieces[mesh.left_of(b, a)])).raw,
            order.size());
    }
    std::sort(order.begin(), order.end());
    Edges sorted;
    for (const auto& [height, index] : order) {
        sorted.push_back(diagonals[index]);
    }
    return sorted;
}

}  // namespace

std::vector<Piece> convex_pieces(std::vector<Piece> triangles) {
    Mesh mesh(std::move(triangles));
    make_delaunay(mesh);
    for (const auto& [a, b, winding] : diagonals_by_need(mesh)) {
        const std::size_t left = mesh.left_of(a, b);
        const std::size_t right = mesh.left_of(b, a);
        Piece joined = mesh.starting_at(left, b);
        const Piece other = mesh.starting_at(right, a);
        joined.insert(joined.end(), other.begin() + 1, other.end() - 1);
        if (const std::size_t count = strict_corners(joined).size();
            count > 0 && count <= limits::max_polygon_corners) {
            mesh.forget(a, b);
            mesh.set(left, std::move(joined));
            mesh.set(right, {});
        }
    }
    std::vector<Piece> pieces;
    for (const Piece& piece : mesh.pieces) {
        if (!piece.empty()) {
            pieces.push_back(strict_corners(piece));
        }
    }
    return pieces;
}

}  // namespace instep::physics::planar
