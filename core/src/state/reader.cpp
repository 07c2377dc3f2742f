#include <instep/core/fields.hpp>

namespace instep {

std::uint64_t Reader::number(std::uint64_t limit) {
    std::uint64_t result = 0;
    for (int shift = 0;; shift += 7) {
        const auto byte = word<std::uint8_t>();
        // Each number has one encoding, so that equal values have equal bytes.
        if ((byte == 0 && shift > 0) || (shift == 63 && byte > 1)) {
            fail("a variable-length number is malformed");
            return 0;
        }
        result |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) {
            break;
        }
    }
    if (result > limit) {
        fail(std::to_string(result) + " is above the limit of " + std::to_string(limit));
        return 0;
    }
    return result;
}

std::size_t Reader::count(std::size_t limit, std::size_t least_bytes_each) {
    const auto size = static_cast<std::size_t>(number(limit));
    if (least_bytes_each != 0 && size > remaining() / least_bytes_each) {
        ran_out_ = true;
        fail("a count of " + std::to_string(size) + " does not fit the " + std::to_string(remaining()) +
             " bytes that are left");
        return 0;
    }
    return size;
}

ByteView Reader::raw(std::size_t size) {
    if (size > remaining()) {
        fail_short(size);
        return {};
    }
    const ByteView result = bytes_.subspan(at_, size);
    at_ += size;
    return result;
}

bool Reader::enter_list(std::size_t size, std::size_t memory_each) {
    if (nesting_ >= max_list_nesting) {
        fail("lists nest deeper than the limit of " + std::to_string(max_list_nesting));
    } else if (memory_each != 0 && size > memory_left_ / memory_each) {
        fail("a list of " + std::to_string(size) + " elements takes the value over the limit of " +
             std::to_string(max_loaded_bytes) + " bytes of memory");
    }
    if (!ok_) {
        return false;
    }
    memory_left_ -= size * memory_each;
    ++nesting_;
    return true;
}

void Reader::fail(std::string_view message) {
    if (ok_) {
        ok_ = false;
        problem_ = message;
        bytes_ = bytes_.first(at_);
    }
}

void Reader::fail_short(std::uint64_t wanted) {
    if (ok_) {
        ran_out_ = true;
        fail("the data ends at byte " + std::to_string(bytes_.size()) + ", but " +
             std::to_string(at_ + wanted) + " are needed");
    }
}

void Reader::expect_end() {
    if (remaining() != 0) {
        fail(std::to_string(remaining()) + " bytes are left over after byte " + std::to_string(at_));
    }
}

void Reader::blame(std::string_view name) {
    if (!path_.empty() && path_.front() != '[') {
        path_.insert(path_.begin(), '.');
    }
    path_.insert(0, name);
}

void Reader::blame(std::size_t index) {
    std::string step = std::to_string(index);
    step.insert(step.begin(), '[');
    step += ']';
    blame(step);
}

std::string Reader::message() const {
    return path_.empty() ? problem_ : path_ + ": " + problem_;
}

bool detail::read_flag(Reader& reader) {
    const auto byte = reader.word<std::uint8_t>();
    if (byte > 1) {
        reader.fail("a flag is " + std::to_string(byte) + ", not 0 or 1");
    }
    return byte == 1;
}

}  // namespace instep
