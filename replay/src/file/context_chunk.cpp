#include "file/context_chunk.hpp"

#include <instep/replay/recorder.hpp>

#include "file/payloads.hpp"

namespace instep::detail {

Status add_context(ChunkWriter& chunks, const CapturedContext& context) {
    return chunks.add(ChunkType::context, [&](Writer& writer) {
        writer.value(context.values);
        writer.value(context.description);
    });
}

Result<std::optional<CapturedContext>> read_context_chunk(const Source& source) {
    auto chunks = open_as(source, FileKind::replay);
    if (!chunks) {
        return chunks.error();
    }
    if (const Status status = expect_chunk(*chunks, preamble_bytes, ChunkType::header); !status) {
        return status.error();
    }
    std::optional<CapturedContext> context;
    if (chunks->read(chunks->next_offset(), ChunkType::context) == ChunkReader::Outcome::chunk &&
        chunks->type() == ChunkType::context) {
        Reader reader(chunks->payload());
        reader.list(context.emplace().values, max_embedded_context_bytes);
        reader.list(context->description, max_embedded_context_bytes - context->values.size());
        if (!reader.ok()) {
            return damage_error(*chunks, "its context is malformed: " + reader.message());
        }
    }
    return context;
}

}  // namespace instep::detail
