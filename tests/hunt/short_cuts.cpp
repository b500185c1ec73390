// A right solver with a switch for one plausible cut. It shares nothing with the catalogue or the standard set's maker.
//
//   short_cuts CUT[:K[:DIRECTIONS]] DEPTH < boards.txt
//
// It answers board after board. A cut that it doesn't know, such as `none`, leaves it right.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <numeric>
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
    int idle = 0;                 // moves in a row that merge only small tiles, or none
    int flat = 0;                 // moves in a row without a new largest tile
};

char cut[40], order[8] = "LRUD";
int k, size, depth, best, start_top;
long nodes;
std::set<Cells> seen;
std::map<Cells, int> seen_at;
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
    to.idle = to.points * 4 >= to.top ? 0 : from.idle + 1;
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

int place_of_top(const Node& node) { return std::find(node.cells.begin(), node.cells.end(), node.top) - node.cells.begin(); }

bool top_is_in_a_corner(const Node& node) {
    const int row = place_of_top(node) / size, column = place_of_top(node) % size;
    return (row == 0 || row == size - 1) && (column == 0 || column == size - 1);
}

long sum_of_largest(const Node& node, int count) {
    const Cells tiles = sorted(node.cells);
    return std::accumulate(tiles.end() - std::min<int>(count, tiles.size()), tiles.end(), 0L);
}

int turns_in(const std::string& path) {
    int turns = 0;
    for (size_t at = 1; at < path.size(); ++at) turns += vertical(path[at]) != vertical(path[at - 1]);
    return turns;
}

// A key that different boards share.
Cells weak_key(const Node& node) {
    const int level = node.path.size();
    if (CUT(key_of_counts)) return {level, node.top, node.tiles};
    Cells key = {level, 0};
    for (int at = 0; at < size * size; ++at) {
        if (CUT(key_of_occupancy)) key.push_back(node.cells[at] > 0);
        if (CUT(key_by_weighted_sum)) key[1] += (at + 1) * node.cells[at];
        if (CUT(key_modulo)) key[1] = (31 * key[1] + node.cells[at]) % k;
    }
    return key;
}

// Whether a move that was played is thrown away.
bool is_rejected(const Node& node, const Node& child) {
    const std::string& path = child.path;
    const int length = path.size();
    const char move = path.back();
    const bool dry = !child.merges;
    if (CUT(compares_first_row)) return dry && std::equal(node.cells.begin(), node.cells.begin() + size, child.cells.begin());
    if (CUT(compares_all_but_last_row)) return std::equal(node.cells.begin(), node.cells.end() - size, child.cells.begin());
    if (CUT(largest_must_move)) return dry && place_of_top(node) == place_of_top(child);
    if (CUT(keeps_the_corner)) return dry && top_is_in_a_corner(node) && !top_is_in_a_corner(child);
    if (CUT(never_loses_pairs)) return dry && equal_neighbours(child.cells) + k <= equal_neighbours(node.cells);
    if (CUT(dry_only_left_and_up)) return dry && (move == 'R' || move == 'D');
    if (CUT(dry_never_down)) return dry && move == 'D' && length > k;
    if (CUT(no_dry_opposite)) return dry && length > 1 && vertical(move) == vertical(path[length - 2]);
    if (CUT(no_full_circle)) return length > 3 && std::set<char>(path.end() - 4, path.end()).size() == 4;
    if (CUT(no_zigzag)) return length > 3 && path.substr(length - 4, 2) == path.substr(length - 2);
    if (CUT(turn_quota)) return turns_in(path) > k;
    if (CUT(direction_kinds)) return int(std::set<char>(path.begin(), path.end()).size()) > k;
    if (CUT(late_moves_must_merge)) return dry && length > depth - k;
    if (CUT(repeats_only_early)) return length > k && move == path[length - 2];
    return false;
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
    if (CUT(idle_run)) return node.idle >= k;
    if (CUT(bound_by_largest_tiles)) return sum_of_largest(node, left + 1) < 2 * best;
    if (CUT(bound_by_pairs)) return (long long)node.top << std::min(left, equal_neighbours(node.cells) + k) <= best;
    if (CUT(bound_by_half_the_moves)) return (long long)node.top << (left + 1) / 2 <= best;
    if (CUT(bound_by_the_sum)) return 2 * best >= sum_of_largest(node, size * size);
    if (CUT(moves_by_size)) return level >= k * size;
    if (CUT(moves_by_tiles)) return level >= node.tiles + k;
    if (CUT(level_quota)) return ++record[level] > k;
    if (CUT(too_full)) return level >= k && node.tiles >= size * size - 1;
    if (!std::strncmp(cut, "key_", 4)) return !seen.insert(weak_key(node)).second;
    if (CUT(seen_compared_backward)) {
        const auto [entry, is_new] = seen_at.insert({node.cells, level});
        return !is_new && entry->second >= level;
    }
    if (CUT(seen_by_parity)) {
        Cells key = node.cells;
        key.push_back(level % 2);
        return !seen.insert(key).second;
    }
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
        if (child.cells == node.cells || is_rejected(node, child)) continue;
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
long by_corner(const Node& node) {
    long weight = 0;
    for (int at = 0; at < size * size; ++at) weight += node.cells[at] * (2L * size - at / size - at % size);
    return weight;
}

void search(const Node& node) {
    best = std::max(best, node.top);
    if (int(node.path.size()) == depth || is_dropped(node)) return;
    std::vector<Node> children = children_of(node);
    if (CUT(greedy_by_score)) keep_the_best(children, by_score);
    if (CUT(greedy_first_move) && node.path.empty()) keep_the_best(children, by_tile);
    if (CUT(greedy_second_half) && 2 * int(node.path.size()) >= depth) keep_the_best(children, by_score);
    if (CUT(greedy_by_corner)) keep_the_best(children, by_corner);
    if (CUT(greedy_by_pairs)) keep_the_best(children, by_pairs);
    for (const Node& child : children) {
        const int best_before = best;
        search(child);
        if (CUT(first_gain_will_do) && node.path.empty() && best > best_before) break;
    }
}

void search_by_levels(const Node& start) {
    std::vector<Node> level = {start};
    int levels_in_vain = 0;
    for (int moves = 0; moves < depth; ++moves) {
        std::vector<Node> next;
        for (const Node& node : level)
            for (const Node& child : children_of(node))
                if (seen.insert(child.cells).second) next.push_back(child);
        const int best_before = best;
        for (const Node& node : next) best = std::max(best, node.top);
        if (CUT(beam_by_score)) keep_the_best(next, by_score);
        if (CUT(beam_by_tile)) keep_the_best(next, by_tile);
        if (CUT(beam_by_corner)) keep_the_best(next, by_corner);
        if (CUT(beam_at_half_time) && moves + 1 == depth / 2) keep_the_best(next, by_score);
        if (CUT(beam_of_the_first) && int(next.size()) > k) next.resize(k);
        levels_in_vain = best > best_before ? 0 : levels_in_vain + 1;
        if (CUT(beam_until_in_vain) && levels_in_vain >= k) break;
        level = next;
    }
}

void play_at_random(const Node& start) {
    unsigned state = 1;
    for (int game = 0; game < k; ++game) {
        Node node = start;
        for (int moves = 0; moves < depth; ++moves) {
            state = state * 1664525 + 1013904223;
            node = play(node, order[state >> 30]);
        }
        best = std::max(best, node.top);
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
        if (CUT(drops_small_tiles))
            for (int& tile : start.cells) tile = tile < start.top >> k ? 0 : tile;
        best = start_top = start.top;
        nodes = 0;
        seen.clear();
        seen_at.clear();
        record.assign(depth + 1, 0);
        if (CUT(none) || !std::strncmp(cut, "beam", 4))
            search_by_levels(start);
        else if (CUT(random_games))
            play_at_random(start);
        else
            search(start);
        std::printf("%d\n", best);
        std::fflush(stdout);
    }
}
