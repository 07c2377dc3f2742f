#include "outline/edges.hpp"

#include <algorithm>

namespace instep::physics::planar {
namespace {

/// Where the loops on one side of a cut leave it, along it; negative where they come to it.
struct LooseEnd {
    Q<16> along;
    Winding winding;
};

Vertex on_cut(Cut cut, Q<16> along) {
    return cut.upright ? Vertex{cut.at, along} : Vertex{along, cut.at};
}

void close_along(Edges& edges, Cut cut) {
    const Cut other{!cut.upright, {}};
    std::vector<LooseEnd> ends;
    for (const Edge& edge : edges) {
        if (cut.across(edge.from) == cut.at) {
            ends.push_back({other.across(edge.from), edge.winding});
        } else if (cut.across(edge.onto) == cut.at) {
            ends.push_back({other.across(edge.onto), -edge.winding});
        }
    }
    // The order of ends at one place does not matter, since only their sum is used.
    std::sort(ends.begin(), ends.end(),
              [](const LooseEnd& a, const LooseEnd& b) { return a.along < b.along; });
    Winding sum{};
    for (std::size_t i = 0; i + 1 < ends.size(); ++i) {
        sum = sum + ends[i].winding;
        add_edge(edges, on_cut(cut, ends[i].along), on_cut(cut, ends[i + 1].along), -sum);
    }
}

}  // namespace

void add_edge(Edges& edges, Vertex from, Vertex onto, const Winding& winding) {
    if (from != onto && winding != Winding{}) {
        edges.push_back(precedes(from, onto) ? Edge{from, onto, winding} : Edge{onto, from, -winding});
    }
}

void merge_edges(Edges& edges) {
    std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) {
        return a.from != b.from ? precedes(a.from, b.from) : precedes(a.onto, b.onto);
    });
    std::size_t count = 0;
    for (const Edge& edge : edges) {
        if (count > 0 && edges[count - 1].from == edge.from && edges[count - 1].onto == edge.onto) {
            edges[count - 1].winding = edges[count - 1].winding + edge.winding;
        } else {
            edges[count++] = edge;
        }
    }
    edges.resize(count);
    std::erase_if(edges, [](const Edge& edge) { return edge.winding == Winding{}; });
}

std::vector<Vertex> vertices_of(const Edges& edges) {
    std::vector<Vertex> vertices;
    vertices.reserve(2 * edges.size());
    for (const Edge& edge : edges) {
        vertices.push_back(edge.from);
        vertices.push_back(edge.onto);
    }
    std::sort(vertices.begin(), vertices.end(), precedes);
    vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
    return vertices;
}

std::array<Edges, 2> split(const Edges& edges, Cut cut) {
    const Cut other{!cut.upright, {}};
    std::array<Edges, 2> parts;
    for (const auto& [from, onto, winding] : edges) {
        const Q<16> start = cut.across(from) - cut.at;
        const Q<16> end = cut.across(onto) - cut.at;
        if (min(start, end).raw < 0 && max(start, end).raw > 0) {
            const Q<16> rise{detail::mul_div(other.across(onto - from).raw, start.raw, (start - end).raw)};
            const Vertex middle = on_cut(cut, other.across(from) + rise);
            add_edge(parts[start.raw > 0 ? 1 : 0], from, middle, winding);
            add_edge(parts[end.raw > 0 ? 1 : 0], middle, onto, winding);
        } else if ((start + end).raw != 0) {
            parts[(start + end).raw > 0 ? 1 : 0].push_back({from, onto, winding});
        }
    }
    for (Edges& part : parts) {
        close_along(part, cut);
        merge_edges(part);
    }
    return parts;
}

}  // namespace instep::physics::planar
