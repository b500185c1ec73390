// A right solver with a switch for one plausible cut. It shares nothing with the catalogue or the standard set's maker.
//
//   short_cuts CUT[:K[:DIRECTIONS]] DEPTH < boards.txt
//
// It answers board after board. A cut that it doesn't know, such as `none`, leaves it right.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>
#include <string>
#include <vector>

using Cells = std::vector<int>;  // row after row

struct Node {
    Cells cells;
    std::string path;
    int top = 0, tiles = 0;
    int merges = 0, points = 0;   // of the last move
    int score = 0;                // all points so far
    int dry = 0, all_dry = 0;     // moves without a merge: in a row, and in all
    int flat = 0;                 // moves in a row without a new largest tile
};

char cut[40], order[8] = "LRUD";
int k, size, depth, best, start_top;
long nodes;
std::set<Cells> seen;
std::vector<int> record;  // of some measure, for each level

// The search asks often, so each use compares its name once.
#define CUT(name) ([] { static const bool is = !std::strcmp(cut, #name); return is; }())

bool vertical(char move) { return move == 'U' || move == 'D'; }

Node play(const Node& from, char move) {
    Node to = from;
    std::fill(to.cells.begin(), to.cells.end(), 0);
    to.merges = to.points = 0;
    for (int line = 0; line < size; ++line) {
        auto at = [&](int offset) {
            const int along = move == 'R' || move == 'D' ? size - 1 - offset : offset;
            return vertical(move) ? along * size + line : line * size + along;
        };
        for (int offset = 0, filled = 0, open = 0; offset < size; ++offset) {
            const int tile = from.cells[at(offset)];
            if (tile && tile == open) {
                to.top = std::max(to.top, to.cells[at(filled - 1)] = 2 * tile);
                to.points += 2 * tile;
                ++to.merges;
                open = 0;
            } else if (tile) {
                to.cells[at(filled++)] = open = tile;
            }
        }
    }
    to.path += move;
    to.tiles -= to.merges;
    to.score += to.points;
    to.dry = to.merges ? 0 : from.dry + 1;
    to.all_dry += !to.merges;
    to.flat = to.top > from.top ? 0 : from.flat + 1;
    return to;
}

Cells sorted(Cells cells) {
    std::sort(cells.begin(), cells.end());
    return cells;
}

Cells least_image(Cells cells) {
    Cells least = cells;
    for (int turn = 0; turn < 8; ++turn) {
        const Cells before = cells;
        for (int row = 0; row < size; ++row)
            for (int column = 0; column < size; ++column)
                cells[row * size + column] = turn % 2 ? before[column * size + row] : before[row * size + size - 1 - column];
        least = std::min(least, cells);
    }
    return least;
}

int equal_neighbours(const Cells& cells) {
    int pairs = 0;
    for (int at = 0; at < size * size; ++at) {
        pairs += cells[at] && at % size + 1 < size && cells[at] == cells[at + 1];
        pairs += cells[at] && at + size < size * size && cells[at] == cells[at + size];
    }
    return pairs;
}

// Whether a move is not even tried.
bool is_forbidden(const Node& node, char move) {
    const std::string& path = node.path;
    const int level = path.size();
    const char last = level ? path.back() : 0;
    const bool same_axis = last && vertical(last) == vertical(move);
    return (CUT(no_move_twice) && move == last) ||
           (CUT(no_opposite) && same_axis && move != last) ||
           (CUT(axes_alternate) && same_axis) ||
           (CUT(no_move_thrice) && level > 1 && move == last && move == path[level - 2]) ||
           (CUT(no_axis_thrice) && level > 1 && same_axis && vertical(path[level - 2]) == vertical(move)) ||
           (CUT(no_there_and_back) && level > 1 && same_axis && move != last && move == path[level - 2]) ||
           (CUT(direction_quota) && std::count(path.begin(), path.end(), move) >= k) ||
           (CUT(first_move_by_symmetry) && !level && (move == 'R' || move == 'D')) ||
           (CUT(late_moves_by_symmetry) && level >= depth - k && (move == 'R' || move == 'D'));
}

// Whether nothing is searched below a board.
bool is_dropped(const Node& node) {
    const int level = node.path.size(), left = depth - level;
    if (CUT(dry_run)) return node.dry >= k;
    if (CUT(dry_start)) return level == k && node.all_dry == k;
    if (CUT(dry_run_after_a_merge)) return node.dry >= k && node.dry < level;
    if (CUT(dry_total)) return node.all_dry >= k;
    if (CUT(flat_run)) return node.flat >= k;
    if (CUT(flat_run_after_growth)) return node.flat >= k && node.top > start_top;
    if (CUT(no_equal_neighbours)) return level && !equal_neighbours(node.cells);
    if (CUT(largest_has_no_twin)) return left <= k && std::count(node.cells.begin(), node.cells.end(), node.top) < 2;
    if (CUT(bound_one_short)) return (long long)node.top << (left - 1) <= best;
    if (CUT(bound_linear)) return node.top * 2 * left <= best;
    if (CUT(bound_fixed)) return node.top * k <= best;
    if (CUT(enough_growth)) return best >= start_top * k;
    if (CUT(node_cap)) return ++nodes > k;
    if (CUT(seen_at_any_depth)) return !seen.insert(node.cells).second;
    if (CUT(seen_images)) return !seen.insert(least_image(node.cells)).second;
    if (CUT(seen_tiles_at_level) || CUT(seen_rows_at_level)) {
        Cells key = sorted(node.cells);
        if (CUT(seen_rows_at_level)) {  // a hash of the rows' sums
            key.assign(size, 0);
            for (int at = 0; at < size * size; ++at) key[at / size] += node.cells[at];
        }
        key.push_back(level);
        return !seen.insert(key).second;
    }
    if (CUT(trails_in_tile) || CUT(trails_in_score) || CUT(trails_in_merges)) {
        const int measure = CUT(trails_in_tile) ? node.top : CUT(trails_in_score) ? node.score : 1000 - node.tiles;
        record[level] = std::max(record[level], measure);
        return CUT(trails_in_merges) ? measure + k <= record[level] : measure * k < record[level];
    }
    return false;
}

std::vector<Node> children_of(const Node& node) {
    std::vector<Node> children;
    for (const char* move = order; *move; ++move) {
        if (is_forbidden(node, *move)) continue;
        Node child = play(node, *move);
        if (CUT(stops_at_a_still_move) && child.cells == node.cells) break;
        if (child.cells == node.cells) continue;
        auto is_equal = [&](const Node& other) { return sorted(other.cells) == sorted(child.cells); };
        if (CUT(equal_first_moves) && node.path.empty() && std::any_of(children.begin(), children.end(), is_equal)) continue;
        children.push_back(child);
    }
    auto merges = [](const Node& child) { return child.merges > 0; };
    if (CUT(merges_if_it_can) && std::any_of(children.begin(), children.end(), merges))
        children.erase(std::partition(children.begin(), children.end(), merges), children.end());
    return children;
}

void keep_the_best(std::vector<Node>& nodes, long (*measure)(const Node&)) {
    std::stable_sort(nodes.begin(), nodes.end(), [&](auto& a, auto& b) { return measure(a) > measure(b); });
    if (int(nodes.size()) > k) nodes.resize(k);
}

long by_score(const Node& node) { return node.score; }
long by_tile(const Node& node) { return node.top * 1000L - node.tiles; }
long by_pairs(const Node& node) { return equal_neighbours(node.cells) - 2 * node.tiles; }

void search(const Node& node) {
    best = std::max(best, node.top);
    if (int(node.path.size()) == depth || is_dropped(node)) return;
    std::vector<Node> children = children_of(node);
    if (CUT(greedy_by_score)) keep_the_best(children, by_score);
    if (CUT(greedy_by_pairs)) keep_the_best(children, by_pairs);
    for (const Node& child : children) {
        const int best_before = best;
        search(child);
        if (CUT(first_gain_will_do) && node.path.empty() && best > best_before) break;
    }
}

void search_by_levels(const Node& start) {
    std::vector<Node> level = {start};
    for (int moves = 0; moves < depth; ++moves) {
        std::vector<Node> next;
        for (const Node& node : level)
            for (const Node& child : children_of(node))
                if (seen.insert(child.cells).second) next.push_back(child);
        for (const Node& node : next) best = std::max(best, node.top);
        if (CUT(beam_by_score)) keep_the_best(next, by_score);
        if (CUT(beam_by_tile)) keep_the_best(next, by_tile);
        level = next;
    }
}

int main(int, char** argv) {
    std::sscanf(argv[1], "%39[^:]:%d:%4s", cut, &k, order);
    depth = std::atoi(argv[2]);
    while (std::scanf("%d", &size) == 1) {
        Node start;
        start.cells.resize(size * size);
        for (int& tile : start.cells) {
            if (std::scanf("%d", &tile) != 1) return 2;
            start.top = std::max(start.top, tile);
            start.tiles += tile > 0;
        }
        best = start_top = start.top;
        nodes = 0;
        seen.clear();
        record.assign(depth + 1, 0);
        if (CUT(none) || !std::strncmp(cut, "beam", 4))
            search_by_levels(start);
        else
            search(start);
        std::printf("%d\n", best);
        std::fflush(stdout);
    }
}
