// A contest solution that makes one of the mistakes people report, or none. It shares nothing with the catalogue.
//
//   contest_entry MISTAKE[+MISTAKE][:DIRECTIONS] [DEPTH] < boards.txt
//
// DIRECTIONS are those that are tried, in their order. It answers board after board, so it can also be a stream.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>
#include <string>
#include <vector>

using Board = std::vector<int>;  // row after row

std::string mistakes, order = "LRUD";
int size, depth = 5, best;
std::vector<int> best_at;
std::set<Board> visited;
Board saved;

// The search asks often, so each use looks its name up once.
#define HAS(name) ([] { static const bool has = mistakes.find("+" #name "+") != std::string::npos; return has; }())

int largest(const Board& board) { return *std::max_element(board.begin(), board.end()); }

// Walks each tile toward the wall, cell by cell. Returns the largest tile that a merge made.
int push(int* line, int step) {
    bool merged[32] = {};
    int made = 0;
    for (int from = 1; from < size; ++from) {
        for (int at = from; at > 0 && line[at * step]; --at) {
            int &tile = line[at * step], &next = line[(at - 1) * step];
            if (!next) {
                std::swap(tile, next);
                continue;
            }
            if (next != tile || merged[at - 1] || (HAS(stops_at_1024) && tile == 1024)) break;
            if (HAS(one_merge) && made) break;
            next = HAS(short_tiles) ? static_cast<short>(2 * tile) : 2 * tile;
            tile = 0;
            made = std::max(made, next);
            merged[at - 1] = !HAS(merges_again) && !HAS(cascades);
            if (!HAS(cascades)) break;
        }
    }
    return made;
}

void pack(int* line, int step) {
    for (int at = 0, count = 0; at < size; ++at)
        if (line[at * step]) std::swap(line[count++ * step], line[at * step]);
}

// Merges neighbours where they lie, and only then closes the gaps.
int merge_then_pack(int* line, int step) {
    int made = 0;
    for (int at = 0; at + 1 < size; ++at) {
        if (line[at * step] && line[at * step] == line[(at + 1) * step]) {
            made = std::max(made, line[at * step] *= 2);
            line[(at + 1) * step] = 0;
        }
    }
    pack(line, step);
    return made;
}

int play(Board& board, char move) {
    const bool vertical = move == 'U' || move == 'D', backward = move == 'R' || move == 'D';
    const int along = vertical ? size : 1, step = backward ? -along : along;
    const bool from_far_end = HAS(wrong_side) || (HAS(always_forward) && backward) || (HAS(always_backward) && !backward) ||
                              (HAS(wrong_side_down) && move == 'D');
    int made = 0;
    for (int number = 0; number < size; ++number) {
        int* line = &board[number * (vertical ? 1 : size) + (backward ? (size - 1) * along : 0)];
        if (from_far_end) {
            made = std::max(made, push(line + (size - 1) * step, -step));
            pack(line, step);
        } else {
            made = std::max(made, HAS(no_gap) ? merge_then_pack(line, step) : push(line, step));
        }
    }
    return made;
}

Board rotated(const Board& board) {
    Board turned = board;
    for (int row = 0; row < size; ++row)
        for (int column = 0; column < size; ++column) turned[column * size + size - 1 - row] = board[row * size + column];
    return turned;
}

void search(Board& board, int level, char last) {
    const int top = largest(board);
    if (!HAS(ignores_start) && (!HAS(only_at_full_depth) || level == depth)) best = std::max(best, top);
    if (HAS(visited_on_entry) && !visited.insert(board).second) return;
    if (level >= depth) return;
    if (HAS(visited_ignores_depth) && !visited.insert(board).second) return;
    if (HAS(cuts_trailing) && top < best_at[level]) return;
    if (HAS(bounded) && top << (depth - level) <= best) return;  // a right cut
    best_at[level] = std::max(best_at[level], top);
    if (HAS(one_saved_board)) saved = board;
    for (char move : order) {
        if (HAS(no_repeat) && move == last) continue;
        if (HAS(no_reverse) && move != last && last && (move == 'L' || move == 'R') == (last == 'L' || last == 'R')) continue;
        const Board before = board;
        Board copy = board;
        Board& next = HAS(shared_board) || HAS(one_saved_board) ? board : copy;
        int made;
        if (HAS(rotation_not_undone) && (move == 'U' || move == 'D')) {
            // Plays a vertical move as a horizontal one on the turned board, and never turns it back.
            copy = board = rotated(board);
            made = play(copy, move == 'U' ? 'L' : 'R');
        } else {
            made = play(next, move);
        }
        if ((HAS(only_at_full_depth) || HAS(bounded) || HAS(skips_still_moves)) && next == before) continue;
        if (HAS(must_merge) && !made) continue;
        if (HAS(ignores_start)) best = std::max(best, made);
        if (HAS(moves_its_argument)) board = next;
        search(next, level + 1, move);
        if (HAS(one_saved_board)) board = saved;
    }
}

int main(int argc, char** argv) {
    mistakes = "+" + std::string(argv[1], std::strcspn(argv[1], ":")) + "+";
    if (const char* colon = std::strchr(argv[1], ':')) order = colon + 1;
    if (argc > 2) depth = std::atoi(argv[2]);
    depth = std::max(0, depth + HAS(one_too_many) - HAS(one_too_few));
    for (int given; std::scanf("%d", &given) == 1;) {
        size = HAS(small_arrays) ? std::min(given, 19) : given;
        Board board;
        for (int cell = 0, tile; cell < given * given; ++cell) {
            if (std::scanf("%d", &tile) != 1) return 2;
            if (cell / given < size && cell % given < size) board.push_back(tile);
        }
        best = 0;
        best_at.assign(depth, 0);
        visited.clear();
        search(board, 0, 0);
        if (size == 1 && HAS(right_on_one_cell)) best = board[0];
        if (size == 1 && HAS(wrong_on_one_cell)) best = 1;
        std::printf("%d\n", best);
        std::fflush(stdout);
    }
}
