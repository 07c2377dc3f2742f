#pragma once
#include <instep/core/detail/push_macros.hpp>

namespace instep {

/// Is told where time is spent. Zones nest, and begin and end on the thread that does the work. A name is a
/// string literal, so its address may be kept. It must not throw, or touch the world or the session.
class Profiler {
public:
    virtual ~Profiler() = default;

    virtual void begin(const char* zone) = 0;
    virtual void end(const char* zone) = 0;
};

/// A zone that lasts as long as a scope. With a null profiler it does nothing.
class ProfileZone {
public:
    ProfileZone(Profiler* profiler, const char* zone) : profiler_(profiler), zone_(zone) {
        if (profiler_ != nullptr) {
            profiler_->begin(zone_);
        }
    }
    ProfileZone(const ProfileZone&) = delete;
    ProfileZone& operator=(const ProfileZone&) = delete;
    ~ProfileZone() {
        if (profiler_ != nullptr) {
            profiler_->end(zone_);
        }
    }

    /// Ends this zone and begins another.
    void next(const char* zone) {
        if (profiler_ != nullptr) {
            profiler_->end(zone_);
            profiler_->begin(zone);
        }
        zone_ = zone;
    }

private:
    Profiler* profiler_;
    const char* zone_;
};

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
