#pragma once

#include <exception>
#include <utility>

namespace instep::net {

/// Runs the user's callbacks. An exception from one is held until the session is consistent again, since
/// unwinding from the middle of a tick would leave that tick half applied.
class CallbackGuard {
public:
    /// Returns false if the call threw.
    template <class Call>
    bool run(const Call& call) {
        ++depth_;
        const bool returned = attempt(call);
        --depth_;
        return returned;
    }

    /// True inside `run`.
    [[nodiscard]] bool is_running() const { return depth_ != 0; }

#ifdef __cpp_exceptions
    /// Throws the first exception that was held since the last call, if any.
    void rethrow() {
        if (thrown_) {
            std::rethrow_exception(std::exchange(thrown_, nullptr));
        }
    }

private:
    template <class Call>
    bool attempt(const Call& call) {
        try {
            call();
            return true;
        } catch (...) {
            thrown_ = thrown_ ? thrown_ : std::current_exception();
            return false;
        }
    }

    std::exception_ptr thrown_;
#else
    void rethrow() {}

private:
    template <class Call>
    bool attempt(const Call& call) {
        call();
        return true;
    }
#endif
    int depth_ = 0;
};

}  // namespace instep::net
