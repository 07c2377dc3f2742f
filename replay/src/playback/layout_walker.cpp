#include "playback/layout_walker.hpp"

#include <algorithm>
#include <charconv>

#include <instep/replay/diff.hpp>

#include "diff/description.hpp"

namespace instep::detail {
namespace {

/// Reads a type from a layout and, in step with it, a value of that type. Neither is trusted.
class LayoutWalker {
public:
    LayoutWalker(std::string_view layout, ByteView bytes, Describer& describer)
        : rest_(layout), reader_(bytes), describer_(&describer) {}

    /// Describes one value. It returns false if the layout or the bytes make no sense.
    bool run(Label label) {
        walk(label);
        return reader_.ok();
    }

private:
    static constexpr int max_depth = 64;

    std::string_view take_until(std::string_view stops) {
        const std::string_view word = rest_.substr(0, rest_.find_first_of(stops));
        rest_.remove_prefix(word.size());
        spend(word.size());
        return word;
    }

    bool take(char character) {
        const bool found = rest_.starts_with(character);
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    void expect(bool truth) {
        if (!truth) {
            reader_.fail("the layout is not understood");
        }
    }

    /// Each element of a list reads its type's text again, so the characters read are charged to a budget.
    void spend(std::size_t characters) {
        expect(characters < work_left_);
        work_left_ -= std::min(work_left_, characters + 1);
    }

    /// Passes over the rest of a type, up to the comma or bracket that ends it.
    void skip_type() {
        for (int depth = 0; !rest_.empty() && reader_.ok(); rest_.remove_prefix(1)) {
            const char character = rest_.front();
            const bool closes = character == '>' || character == '}';
            if (depth == 0 && (closes || character == ',')) {
                return;
            }
            depth += (character == '<' || character == '{' ? 1 : 0) - (closes ? 1 : 0);
            spend(0);
        }
    }

    void walk(Label label) {
        expect(++depth_ < max_depth);
        const std::string_view word = take_until("{}<>, ");
        if (!reader_.ok()) {
            return;
        }
        if (take('{')) {
            walk_record(label);
        } else if (take('<')) {
            walk_container(label, word);
            expect(take('>'));
        } else {
            walk_leaf(label, word);
        }
        --depth_;
    }

    void walk_record(Label label) {
        describer_->begin(label);
        while (reader_.ok() && !take('}')) {
            take(',');
            const std::string_view name = take_until(":");
            expect(take(':'));
            walk(name);
        }
        describer_->end();
    }

    void walk_container(Label label, std::string_view word) {
        if (word == "optional") {
            if (reader_.read<bool>()) {
                walk(label);
            } else {
                describer_->none(label);
                skip_type();
            }
            return;
        }
        describer_->begin(label);
        if (word == "variant") {
            walk_variant();
        } else if (word == "pair") {
            walk_pair();
        } else {
            walk_list(word);
        }
        describer_->end();
    }

    void walk_pair() {
        walk("first");
        expect(take(','));
        walk("second");
    }

    void walk_variant() {
        const std::uint64_t chosen = reader_.number();
        describer_->unsigned_integer("index", chosen);
        for (std::uint64_t choice = 0; reader_.ok() && (choice == 0 || take(',')); ++choice) {
            if (choice == chosen) {
                walk("value");
            } else {
                skip_type();
            }
        }
    }

    void walk_list(std::string_view word) {
        constexpr std::string_view array = "array";
        std::size_t size = 0;
        if (word.starts_with(array)) {
            std::from_chars(word.data() + array.size(), word.data() + word.size(), size);
        } else {
            size = reader_.count();
        }
        const std::string_view element = rest_;
        for (std::size_t i = 0; i < size && reader_.ok(); ++i, rest_ = element) {
            if (word == "map") {
                describer_->begin(Label::index(i));
                walk_pair();
                describer_->end();
            } else {
                walk(Label::index(i));
            }
        }
        do {
            skip_type();
        } while (take(','));
    }

    template <class T>
    bool leaf(Label label, bool matches) {
        if (matches) {
            (*describer_)(label, reader_.read<T>());
        }
        return matches;
    }

    void walk_leaf(Label label, std::string_view word) {
        expect(leaf<bool>(label, word == "bool") || leaf<std::int8_t>(label, word == "i8") ||
               leaf<std::uint8_t>(label, word == "u8") || leaf<std::int16_t>(label, word == "i16") ||
               leaf<std::uint16_t>(label, word == "u16") || leaf<std::int32_t>(label, word == "i32") ||
               leaf<std::uint32_t>(label, word == "u32") || leaf<std::int64_t>(label, word == "i64") ||
               leaf<std::uint64_t>(label, word == "u64") || leaf<Fixed>(label, word == "fixed") ||
               leaf<Wide>(label, word == "wide") || leaf<std::string>(label, word == "string"));
    }

    std::string_view rest_;
    Reader reader_;
    Describer* describer_;
    int depth_ = 0;
    std::size_t work_left_ = 4096 + 64 * reader_.remaining();
};

/// The text from the start of a piece's type on; empty if the layout has no such piece.
std::string_view type_of_piece(std::string_view layout, std::string_view piece) {
    if (layout.starts_with(piece)) {
        return layout.substr(piece.size());
    }
    const std::size_t at = layout.find(std::string(1, ' ').append(piece));
    return at == std::string_view::npos ? std::string_view() : layout.substr(at + 1 + piece.size());
}

}  // namespace

void describe_by_layout(Describer& describer, std::string_view layout, std::string_view piece,
                        ByteView bytes) {
    constexpr std::size_t max_layout_bytes = 16384;
    DescriptionWriter trial;
    if (LayoutWalker(type_of_piece(layout.substr(0, max_layout_bytes), piece), bytes, trial).run(piece)) {
        static_cast<void>(read_description(trial.take(), describer));
    } else {
        describer.begin(piece);
        describer.list("bytes", bytes);
        describer.end();
    }
}

}  // namespace instep::detail
