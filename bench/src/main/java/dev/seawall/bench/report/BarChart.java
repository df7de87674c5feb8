package dev.seawall.bench.report;

import java.util.List;
import java.util.Locale;

/** Panels of horizontal bars, two abreast, as SVG. Each axis is linear and starts at zero. */
public final class BarChart {
    private static final int COLUMNS = 2;
    private static final int MARGIN = 16;
    private static final int PANEL_WIDTH = 455;
    private static final int LABEL_WIDTH = 180;
    private static final int LONGEST_BAR = 175;
    private static final int HEADING_HEIGHT = 44;
    private static final int ROW_HEIGHT = 22;

    public enum Role {
        SEAWALL("#0b6bcb"),
        PEER("#8a94a0"),
        FLOOR("#d3d8de");

        private final String colour;

        Role(String colour) {
            this.colour = colour;
        }
    }

    /** The {@code note} follows the figure. */
    public record Bar(String label, Role role, Spread value, String note) {}

    public record Panel(String title, String unit, List<Bar> bars) {}

    private final StringBuilder body = new StringBuilder();

    private BarChart() {}

    public static String svg(List<Panel> panels, String caption) {
        BarChart chart = new BarChart();
        int top = MARGIN;
        for (int first = 0; first < panels.size(); first += COLUMNS) {
            List<Panel> abreast = panels.subList(first, Math.min(first + COLUMNS, panels.size()));
            for (int column = 0; column < abreast.size(); column++) {
                chart.draw(abreast.get(column), MARGIN + column * PANEL_WIDTH, top);
            }
            top += HEADING_HEIGHT
                    + ROW_HEIGHT
                            * abreast.stream()
                                    .mapToInt(panel -> panel.bars().size())
                                    .max()
                                    .orElseThrow()
                    + MARGIN;
        }
        chart.text(MARGIN, top + 8, "fill='#59636e'", caption);
        return String.format(Locale.ROOT, """
                <svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d' \
                font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#1f2328'>
                <rect width='%1$d' height='%2$d' rx='6' fill='#fff'/>
                %3$s</svg>
                """, MARGIN + COLUMNS * PANEL_WIDTH, top + 8 + MARGIN, chart.body);
    }

    private void draw(Panel panel, int left, int top) {
        text(left, top + 12, "font-size='14' font-weight='bold'", panel.title());
        text(left, top + 30, "fill='#59636e'", panel.unit());
        double scale = LONGEST_BAR
                / panel.bars().stream()
                        .mapToDouble(bar -> bar.value().max())
                        .max()
                        .orElse(1);
        int axis = left + LABEL_WIDTH;
        int middle = top + HEADING_HEIGHT + ROW_HEIGHT / 2 - 4;
        for (Bar bar : panel.bars()) {
            Spread value = bar.value();
            String weight = bar.role() == Role.SEAWALL ? "font-weight='bold'" : "font-weight='normal'";
            text(axis - 8, middle + 4, "text-anchor='end' " + weight, bar.label());
            add(
                    "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>",
                    axis, middle - 8, Math.max(1, value.median() * scale), bar.role().colour);
            add(
                    "<path d='M%.1f %dH%.1f' stroke='#1f2328'/>",
                    axis + value.min() * scale, middle, axis + value.max() * scale);
            text(axis + value.max() * scale + 6, middle + 4, weight, Spread.format(value.median()) + bar.note());
            middle += ROW_HEIGHT;
        }
    }

    private void text(double x, int y, String attributes, String text) {
        add(
                "<text x='%.0f' y='%d' %s>%s</text>",
                x, y, attributes, text.replace("&", "&amp;").replace("<", "&lt;"));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void add(String element, Object... values) {
        body.append(String.format(Locale.ROOT, element, values)).append('\n');
    }
}
