#pragma once
#include <instep/core/detail/push_macros.hpp>

#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace instep {

namespace detail {

/// Prints the reason and any details to standard error, and aborts. Every abort in Instep goes through here.
[[noreturn]] void abort_with(std::string_view reason, std::string_view details = {}) noexcept;

}  // namespace detail

/// Why a call failed. The message names the offending value and the limit it broke.
struct Error {
    std::string message;
};

/// A value, or the error that stood in its way. Taking the value of a failed result prints it and aborts.
template <class T>
class [[nodiscard]] Result {
public:
    Result(const T& value) : value_(value) {}
    Result(T&& value) : value_(std::move(value)) {}
    Result(Error error) : error_(std::move(error)) {}

    /// True if there is a value.
    [[nodiscard]] bool ok() const { return value_.has_value(); }
    explicit operator bool() const { return ok(); }

    /// The failure; its message is empty if there is a value.
    [[nodiscard]] const Error& error() const { return error_; }

    /// The value, which must be there.
    T& value() & { return *checked(*this); }
    const T& value() const& { return *checked(*this); }
    T value() && { return std::move(*checked(*this)); }

    T& operator*() & { return value(); }
    const T& operator*() const& { return value(); }
    T operator*() && { return std::move(value()); }
    T* operator->() { return checked(*this); }
    const T* operator->() const { return checked(*this); }

private:
    template <class Self>
    static auto* checked(Self& self) {
        if (!self.value_) {
            detail::abort_with("the value of a failed Result was taken", self.error_.message);
        }
        return &*self.value_;
    }

    std::optional<T> value_;
    Error error_;
};

/// Success, or the error of a call that has no value to give. A default-made one is success.
class Status {
public:
    Status() = default;
    Status(Error error) : error_(std::move(error)), ok_(false) {}

    /// True on success.
    [[nodiscard]] bool ok() const { return ok_; }
    explicit operator bool() const { return ok_; }

    /// The failure; its message is empty on success.
    [[nodiscard]] const Error& error() const { return error_; }

private:
    Error error_;
    bool ok_ = true;
};

/// `Status`, for code in which X11 has made that name a macro.
using VoidResult = Status;

}  // namespace instep

#include <instep/core/detail/pop_macros.hpp>
