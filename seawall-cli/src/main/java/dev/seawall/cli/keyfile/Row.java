package dev.seawall.cli.keyfile;

import dev.seawall.cli.entry.KeyTexts;
import java.util.List;

/** The cells of one row, and the line on which it starts. */
record Row(int line, List<String> cells) {
    boolean isBlank() {
        return width() == 0;
    }

    /** Returns the number of cells, less the empty ones with which a spreadsheet fills up a row. */
    int width() {
        int width = cells.size();
        while (width > 0 && KeyTexts.trim(cells.get(width - 1)).isEmpty()) {
            width--;
        }
        return width;
    }
}
