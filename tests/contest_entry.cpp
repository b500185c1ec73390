// A contest solution that makes one of the mistakes people report, or none.
//
//   contest_entry MISTAKE [DEPTH] < board.txt
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <string>
#include <vector>

using Board = std::vector<std::vector<int>>;

enum Mistake {
    none, merges_again, wrong_side, shared_board, only_at_full_depth, one_too_few, one_too_many,
    no_repeat, visited_ignores_depth, rotation_not_undone, stops_at_1024, small_arrays, cuts_trailing,
    short_tiles,
};
const std::vector<std::string> kNames = {
    "none", "merges_again", "wrong_side", "shared_board", "only_at_full_depth", "one_too_few", "one_too_many",
    "no_repeat", "visited_ignores_depth", "rotation_not_undone", "stops_at_1024", "small_arrays", "cuts_trailing",
    "short_tiles",
};

int mistake, size, depth = 5, best, best_at[64];
std::set<Board> visited;

int largest(const Board& board) {
    int top = 0;
    for (auto& row : board) top = std::max(top, *std::max_element(row.begin(), row.end()));
    return top;
}

void play(Board& board, int move) {
    for (int line = 0; line < size; ++line) {
        auto cell = [&](int offset) -> int& {
            const int along = move % 2 ? size - 1 - offset : offset;
            return move < 2 ? board[line][along] : board[along][line];
        };
        int slid[32], count = 0;
        bool open = false;
        for (int step = 0; step < size; ++step) {
            const int tile = cell(mistake == wrong_side ? size - 1 - step : step);
            if (!tile) continue;
            if (open && slid[count - 1] == tile && !(mistake == stops_at_1024 && tile == 1024)) {
                slid[count - 1] *= 2;
                if (mistake == short_tiles) slid[count - 1] = static_cast<short>(slid[count - 1]);
                open = mistake == merges_again;
            } else {
                slid[count++] = tile;
                open = true;
            }
        }
        if (mistake == wrong_side) std::reverse(slid, slid + count);
        for (int offset = 0; offset < size; ++offset) cell(offset) = offset < count ? slid[offset] : 0;
    }
}

Board rotated(const Board& board) {
    Board turned = board;
    for (int row = 0; row < size; ++row)
        for (int column = 0; column < size; ++column) turned[column][size - 1 - row] = board[row][column];
    return turned;
}

void search(Board& board, int level, int last) {
    const int top = largest(board);
    if (mistake != only_at_full_depth || level == depth) best = std::max(best, top);
    if (level == depth) return;
    if (mistake == visited_ignores_depth && !visited.insert(board).second) return;
    if (mistake == cuts_trailing && top < best_at[level]) return;
    best_at[level] = std::max(best_at[level], top);
    for (int move = 0; move < 4; ++move) {
        if (mistake == no_repeat && move == last) continue;
        Board copy = board;
        Board& next = mistake == shared_board ? board : copy;
        if (mistake == rotation_not_undone && move >= 2) {
            // Plays a vertical move as a horizontal one on the turned board, and never turns it back.
            copy = board = rotated(board);
            play(copy, move - 2);
        } else {
            play(next, move);
        }
        if (mistake == only_at_full_depth && next == board) continue;
        search(next, level + 1, move);
    }
}

int main(int argc, char** argv) {
    mistake = std::find(kNames.begin(), kNames.end(), argv[1]) - kNames.begin();
    if (argc > 2) depth = std::atoi(argv[2]);
    depth += (mistake == one_too_many) - (mistake == one_too_few);
    if (std::scanf("%d", &size) != 1) return 2;
    Board board(size, std::vector<int>(size));
    for (auto& row : board)
        for (int& tile : row)
            if (std::scanf("%d", &tile) != 1) return 2;
    if (mistake == small_arrays && size == 20) {  // room for 19
        board.pop_back();
        for (auto& row : board) row.pop_back();
        --size;
    }
    search(board, 0, -1);
    std::printf("%d\n", best);
}
