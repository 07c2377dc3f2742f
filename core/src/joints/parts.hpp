#pragma once

#include "joints/joint_solver.hpp"

namespace instep::physics {

/// The parts that every type of joint is put together from. With `Correcting` they also push errors out.
template <bool Correcting>
class JointParts {
public:
    INSTEP_INLINE JointParts(JointWork& work, Bodies& bodies, const Timing& timing)
        : work_(&work), link_(work.link), bodies_(&bodies), timing_(&timing) {}

    /// error = 0.
    template <class Row>
    INSTEP_INLINE void lock(const Row& row, Impulse& impulse, Length error) const {
        settle(row, *bodies_, impulse, wanted(row, impulse, error));
    }

    /// The anchors coincide.
    INSTEP_INLINE void pin() const {
        const Vector<28> before{work_->impulses.x, work_->impulses.y};
        move_point(before, bound(wanted(work_->point, before, Point(work_->error)), max_row_impulse));
    }

    /// A spring draws the anchors together, with a force of at most the joint's strength.
    void drag() const {
        const Vector<28> before{work_->impulses.x, work_->impulses.y};
        const Vector<28> after =
            spring_impulse(work_->point, *bodies_, before, link_->spring, Point(work_->error));
        const Polar<28> pull = polar(after);
        move_point(before,
                   pull.length > link_->strength ? to<28>(to<20>(pull.direction) * link_->strength) : after);
    }

    /// A damped spring draws the error to 0.
    template <class Row>
    INSTEP_INLINE void spring(const Row& row, Impulse& impulse, Length error) const {
        settle(row, *bodies_, impulse, spring_impulse(row, *bodies_, impulse, link_->spring, error));
    }

    /// The joint's spring, if it has one, draws its coordinate to rest.
    template <class Row>
    INSTEP_INLINE void spring(const Row& row) const {
        if (link_->sprung) {
            spring(row, work_->impulses.spring, work_->coordinate - link_->rest);
        }
    }

    /// speed = the motor's, as far as its strength allows.
    template <class Row>
    INSTEP_INLINE void motor(const Row& row) const {
        if (link_->powered) {
            Impulse& impulse = work_->impulses.motor;
            settle(row, *bodies_, impulse, rigid_impulse(row, *bodies_, impulse, link_->motor_speed),
                   -link_->strength, link_->strength);
        }
    }

    /// lower <= coordinate <= upper.
    template <class Row>
    INSTEP_INLINE void limits(const Row& row) const {
        if (link_->limited) {
            Impulse& lower = work_->impulses.lower;
            const Length above = work_->coordinate - link_->lower;
            settle(row, *bodies_, lower, stop(row, lower, above, above > Length{}), Impulse{});
            Impulse upper = -work_->impulses.upper;
            const Length beyond = work_->coordinate - link_->upper;
            settle(row, *bodies_, upper, stop(row, upper, beyond, beyond < Length{}), -max_row_impulse,
                   Impulse{});
            work_->impulses.upper = -upper;
        }
    }

private:
    template <class Row, class Accumulated, class Error>
    [[nodiscard]] INSTEP_INLINE Accumulated wanted(const Row& row, Accumulated impulse, Error error) const {
        if constexpr (Correcting) {
            return spring_impulse(row, *bodies_, impulse, timing_->joint, error);
        } else {
            return rigid_impulse(row, *bodies_, impulse, Error{});
        }
    }

    /// While a limit is not reached, the way left to it may close within the substep, and no more.
    template <class Row>
    [[nodiscard]] INSTEP_INLINE Impulse stop(const Row& row, Impulse impulse, Length error,
                                             bool clear) const {
        return clear ? rigid_impulse(row, *bodies_, impulse, bound(-error * timing_->rate, whole<20>(2000)))
                     : wanted(row, impulse, error);
    }

    INSTEP_INLINE void move_point(Vector<28> before, Vector<28> after) const {
        work_->point.apply(*bodies_, after - before);
        work_->impulses.x = after.x;
        work_->impulses.y = after.y;
    }

    JointWork* work_;
    const JointLink* link_;
    Bodies* bodies_;
    const Timing* timing_;
};

}  // namespace instep::physics
