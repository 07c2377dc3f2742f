#include "draw/palette.hpp"
#include "query/rounded_polygon.hpp"
#include "step/engine.hpp"

#include <instep/core/queries.hpp>
#include <instep/core/views.hpp>

#include <algorithm>

namespace instep {
namespace physics::drawing {
namespace {

constexpr Bounds whole_range{{Fixed::min(), Fixed::min()}, {Fixed::max(), Fixed::max()}};
/// The longest mark of a solid side or a joint's axis, m.
constexpr Fixed mark_length = 0.2_fx;

/// The part of a rectangle that lies in a plane, anticlockwise.
std::vector<Vec2> clip_to_plane(const Bounds& box, const PlacedHull& plane) {
    const std::array corners{to<20>(box.lower), to<20>(Vec2{box.upper.x, box.lower.y}), to<20>(box.upper),
                             to<20>(Vec2{box.lower.x, box.upper.y})};
    std::vector<Vec2> inside;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Point from = corners[i];
        const Point side = corners[(i + 1) % corners.size()] - from;
        const Length start = along_far(plane.normal(0), from - plane.origin);
        const Length end = along_far(plane.normal(0), from + side - plane.origin);
        if (start.raw <= 0) {
            inside.push_back(to_position(from));
        }
        if (min(start, end).raw < 0 && max(start, end).raw > 0) {
            const auto part = [&](Length size) {
                return Length{detail::mul_div(size.raw, start.raw, (start - end).raw)};
            };
            inside.push_back(to_position(from + Point{part(side.x), part(side.y)}));
        }
    }
    return inside;
}

class Painter {
public:
    Painter(const World& world, Drawer& drawer, const DrawOptions& options)
        : world_(&world),
          model_(&model_of(world)),
          drawer_(&drawer),
          options_(&options),
          view_(Aabb::between(to<20>(options.view.value_or(whole_range).lower),
                              to<20>(options.view.value_or(whole_range).upper))) {}

    void paint() {
        if (options_->contact_points || options_->contact_normals || options_->heat_map) {
            contacts_ = world_->contacts();
            std::erase_if(contacts_, [](const Contact& contact) {
                return !contact.touching && contact.normal_impulse == 0;
            });
        }
        const std::vector<ShapeId> shapes =
            options_->shapes || options_->bounds ? shapes_in_view() : std::vector<ShapeId>{};
        if (options_->shapes) {
            paint_shapes(shapes);
        }
        for (std::size_t i = 0; options_->bounds && i < shapes.size(); ++i) {
            paint_bounds(shapes[i]);
        }
        for (const JointId joint : options_->joints ? world_->joints() : std::vector<JointId>{}) {
            if (!is_suspended(model_->bodies, model_->joints[joint.index])) {
                paint_joint(joint);
            }
        }
        if (options_->velocities) {
            paint_velocities();
        }
        paint_contacts();
    }

private:
    [[nodiscard]] bool shifts_bodies() const {
        return options_->previous != nullptr || options_->views != nullptr;
    }

    /// A body's frame as it is drawn.
    [[nodiscard]] Frame shown_frame(BodyId id) const {
        const BodySlot& body = model_->bodies[id.index];
        const Frame now = model_->bodies.frame_of(body);
        if (body.is_static()) {
            return now;
        }
        if (const BodyView* view = options_->views != nullptr ? options_->views->find(id) : nullptr) {
            const Angle angle = Angle::from_radians(view->angle);
            const Rotation rotation = Rotation::from(angle);
            return {to<20>(view->position) + rotated<20>(rotation, exact(body.mass_data.center)), rotation,
                    angle};
        }
        if (options_->previous == nullptr || !options_->previous->contains(id)) {
            return now;
        }
        const Model& earlier = model_of(*options_->previous);
        const BodySlot& old = earlier.bodies[id.index];
        const Frame then = earlier.bodies.frame_of(old);
        const Point center =
            then.center + rotated<20>(then.rotation, exact(body.mass_data.center - old.mass_data.center));
        const Fixed share = clamp(options_->fraction, Fixed{}, Fixed{1});
        const Angle angle = lerp(then.angle, now.angle, share);
        return {center + to<20>((now.center - center) * exact(share)), Rotation::from(angle), angle};
    }

    [[nodiscard]] PlacedHull shown(const ShapeSlot& shape) const {
        const Frame frame = shown_frame(shape.body);
        const Vec2 arm = shape.hull.origin - model_->bodies[shape.body.index].mass_data.center;
        return {&shape.hull, frame.center + rotated<20>(frame.rotation, exact(arm)), frame.rotation};
    }

    /// Where a point of the world that is fixed to a body is drawn.
    [[nodiscard]] Vec2 shown(BodyId id, Vec2 point) const {
        if (!shifts_bodies() || !id) {
            return point;
        }
        const Frame now = model_->bodies.frame_of(model_->bodies[id.index]);
        const Frame frame = shown_frame(id);
        return to_position(frame.center + rotated<20>(relative_rotation(now.rotation, frame.rotation),
                                                      to<16>(to<20>(point) - now.center)));
    }

    [[nodiscard]] std::vector<ShapeId> shapes_in_view() const {
        if (!options_->view) {
            std::vector<ShapeId> all = model_->bodies.shapes.ids();
            std::erase_if(all, [&](ShapeId id) { return !model_->bodies.owner_of(id.index).enabled; });
            return all;
        }
        std::vector<ShapeId> shapes = overlap_box(*world_, *options_->view, {.sensors = true});
        if (shifts_bodies()) {
            // A moving shape may be drawn in the view although it has left it.
            for (const Proxy& proxy : model_->broad.proxies) {
                if (proxy.shape != none && shown(model_->bodies.shapes[proxy.shape]).aabb().overlaps(view_)) {
                    shapes.push_back(model_->bodies.shapes.id(proxy.shape));
                }
            }
            std::sort(shapes.begin(), shapes.end());
            shapes.erase(std::unique(shapes.begin(), shapes.end()), shapes.end());
        }
        return shapes;
    }

    [[nodiscard]] bool in_view(Vec2 one, Vec2 other) const {
        return view_.overlaps({min(one.x, other.x).raw(), min(one.y, other.y).raw(),
                               max(one.x, other.x).raw(), max(one.y, other.y).raw()});
    }

    void line(Vec2 from, Vec2 onto, const DrawStyle& style) const {
        if (from != onto && in_view(from, onto)) {
            drawer_->line(from, onto, style);
        }
    }

    void point(Vec2 position, const DrawStyle& style) const {
        if (in_view(position, position)) {
            drawer_->point(position, style);
        }
    }

    /// The view, grown so that the edges at which it cuts a plane stay out of sight.
    [[nodiscard]] Bounds plane_bounds() const {
        return view_.grown(to<20>(view_.half_perimeter()) / 16).bounds();
    }

    [[nodiscard]] DrawRole role_of(const ShapeSlot& shape) const {
        const BodySlot& body = model_->bodies[shape.body.index];
        if (shape.sensor) {
            return DrawRole::sensor;
        }
        if (!body.is_dynamic()) {
            return body.is_static() ? DrawRole::static_shape : DrawRole::kinematic_shape;
        }
        return options_->sleep && body.awake == 0 ? DrawRole::sleeping_shape : DrawRole::awake_shape;
    }

    void paint_shapes(const std::vector<ShapeId>& shapes) const {
        std::vector<Wide> loads(options_->heat_map ? model_->bodies.shapes.size() : 0);
        Wide heaviest;
        for (std::size_t i = 0; options_->heat_map && i < contacts_.size(); ++i) {
            for (const ShapeId id : {contacts_[i].pair.shape_a, contacts_[i].pair.shape_b}) {
                if (model_->bodies[model_->bodies.shapes[id.index].body.index].is_dynamic()) {
                    loads[id.index] += contacts_[i].normal_impulse;
                    heaviest = max(heaviest, loads[id.index]);
                }
            }
        }
        const Wide full = options_->full_impulse > 0 ? options_->full_impulse : heaviest;
        for (const ShapeId id : shapes) {
            const ShapeSlot& shape = model_->bodies.shapes[id.index];
            const DrawStyle style = style_of(role_of(shape), shape.body, id);
            const bool loaded = options_->heat_map && (style.role == DrawRole::awake_shape ||
                                                       style.role == DrawRole::sleeping_shape);
            const PlacedHull placed = shown(shape);
            paint_hull(placed, loaded ? heated(style, loads[id.index], full) : style);
            if (options_->shape_marks) {
                paint_marks(shape, placed, style_of(DrawRole::shape_mark, shape.body, id));
            }
        }
    }

    void paint_hull(const PlacedHull& placed, const DrawStyle& style) const {
        const Hull& hull = *placed.hull;
        if (hull.form == Form::plane) {
            if (const std::vector<Vec2> corners = clip_to_plane(plane_bounds(), placed); corners.size() > 2) {
                drawer_->solid(corners, 0, style);
            }
            return;
        }
        std::array<Vec2, Hull::capacity> corners;
        for (std::size_t i = 0; i < hull.count; ++i) {
            corners[i] = to_position(placed.vertex(i));
        }
        if (hull.count == 2 && hull.radius == 0) {
            const std::size_t first = hull.form == Form::link ? 1 : 0;
            drawer_->line(corners[first], corners[1 - first], style);
        } else {
            drawer_->solid(std::span(corners).first(hull.count), hull.radius, style);
        }
    }

    void paint_marks(const ShapeSlot& shape, const PlacedHull& placed, const DrawStyle& style) const {
        const Hull& hull = shape.hull;
        const Length size = to<20>(min(mark_length, hull.reach / 2));
        const auto mark = [&](Point from, Direction direction) {
            line(to_position(from), to_position(from + toward(direction, size)), style);
        };
        if (hull.count == 1 && !shape.sensor) {
            line(to_position(placed.origin), to_position(placed.point({hull.radius, 0})), style);
        }
        if (hull.form == Form::link) {
            mark(placed.origin, placed.normal(0));
        }
        if (shape.one_way != Vec2{} && hull.form != Form::plane) {
            const Direction side = rotated<30>(placed.rotation, polar(exact(shape.one_way)).direction);
            mark(placed.origin + support_point(RoundedPolygon(hull, placed.rotation), -side), side);
        }
    }

    void paint_bounds(ShapeId id) const {
        const ShapeSlot& shape = model_->bodies.shapes[id.index];
        if (shape.hull.form == Form::plane) {
            return;
        }
        const auto [lower, upper] = shown(shape).aabb().bounds();
        const std::array corners{lower, Vec2{upper.x, lower.y}, upper, Vec2{lower.x, upper.y}};
        for (std::size_t i = 0; i < corners.size(); ++i) {
            line(corners[i], corners[(i + 1) % corners.size()], style_of(DrawRole::bounds, shape.body, id));
        }
    }

    void paint_joint(JointId id) const {
        const JointState joint = *world_->joint(id);
        DrawStyle style = style_of(DrawRole::joint, joint.body_b);
        style.joint = id;
        const Vec2 a = shown(joint.body_a, joint.anchor_a);
        const Vec2 b = shown(joint.body_b, joint.anchor_b);
        const auto paint_arm = [&](BodyId body, Vec2 anchor) {
            if (body && !model_->bodies[body.index].is_static()) {
                line(to_position(shown_frame(body).center), anchor, style);
            }
        };
        if (joint.type != JointType::distance && joint.type != JointType::target) {
            paint_arm(joint.body_a, a);
            paint_arm(joint.body_b, b);
        }
        line(a, b, style);
        if (joint.axis != Vec2{}) {
            const JointLimits range = joint.limits.value_or(JointLimits{-mark_length, mark_length});
            line(a + joint.axis * range.lower, a + joint.axis * range.upper, style);
        }
        point(a, style);
        point(b, style);
    }

    void paint_velocities() const {
        std::vector<std::uint32_t> moving;
        for (const AwakeBody& body : model_->bodies.awake) {
            if (body.slot != none && body.motion.velocity != Vec2{}) {
                moving.push_back(body.slot);
            }
        }
        std::sort(moving.begin(), moving.end());
        for (const BodyId id : model_->bodies.ids(moving)) {
            const DrawStyle style = style_of(DrawRole::velocity, id);
            const Vec2 displacement =
                model_->bodies.motion_of(model_->bodies[id.index]).velocity * options_->velocity_time;
            const Vec2 tail = to_position(shown_frame(id).center);
            const Vec2 barb = clamp_length(displacement / 4, mark_length);
            line(tail, tail + displacement, style);
            line(tail + displacement, tail + displacement - barb + perpendicular(barb) / 2, style);
            line(tail + displacement, tail + displacement - barb - perpendicular(barb) / 2, style);
        }
    }

    void paint_contacts() const {
        Wide full = options_->full_impulse;
        for (std::size_t i = 0; options_->full_impulse <= 0 && i < contacts_.size(); ++i) {
            full = max(full, contacts_[i].normal_impulse);
        }
        for (const Contact& contact : contacts_) {
            const auto style = [&](DrawRole role) {
                const DrawStyle plain = style_of(role, contact.pair.body_a, contact.pair.shape_a);
                DrawStyle hot = heated(plain, contact.normal_impulse, full);
                hot.color = options_->heat_map && role != DrawRole::contact_normal ? hot.color : plain.color;
                return hot;
            };
            for (const ContactPoint& touch : std::span(contact.points).first(contact.point_count)) {
                const Vec2 position = shown(contact.pair.body_a, touch.position);
                const Vec2 normal = contact.normal * options_->normal_length;
                if (options_->heat_map) {
                    const DrawStyle hot = style(DrawRole::contact_impulse);
                    line(position - normal * hot.heat, position + normal * hot.heat, hot);
                }
                if (options_->contact_normals) {
                    line(position, position + normal, style(DrawRole::contact_normal));
                }
                if (options_->contact_points) {
                    point(position, style(DrawRole::contact_point));
                }
            }
        }
    }

    const World* world_;
    const Model* model_;
    Drawer* drawer_;
    const DrawOptions* options_;
    Aabb view_;
    /// Those that touch or push.
    std::vector<Contact> contacts_;
};

}  // namespace
}  // namespace physics::drawing

void draw(const World& world, Drawer& drawer, const DrawOptions& options) {
    physics::drawing::Painter(world, drawer, options).paint();
}

}  // namespace instep
