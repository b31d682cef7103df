package io.delaywheel.benchmarks.report;

import io.delaywheel.benchmarks.report.Results.Row;
import java.util.List;
import java.util.Locale;

/** Draws the comparisons as SVG: a panel of bars for each, on a linear scale from zero, with the spread as a line. */
final class Chart {

    private static final int WIDTH = 760;
    private static final int BARS_LEFT = 170;
    private static final int BARS_WIDTH = 500;
    private static final int ROW = 24;

    private record Panel(String scenario, String metric, String title) {}

    private static final List<Panel> PANELS = List.of(
            new Panel("drain", "per_second", "Draining a burst: messages a second (more is better)"),
            new Panel(
                    "lateness",
                    "p99_error_ms",
                    "Distance from the due time, early or late: 99th percentile in ms (less is better)"),
            new Panel("schedule", "per_second", "Scheduling, one a call: messages a second (more is better)"),
            new Panel("schedule", "bulk_per_second", "Scheduling in bulk: messages a second (more is better)"),
            new Panel("reload", "wait_ms", "Wait of a fresh message after a reload, in ms (less is better)"));

    private final Results results;
    private final StringBuilder body = new StringBuilder();
    private int top = 8;

    private Chart(Results results) {
        this.results = results;
    }

    static String draw(Results results) {
        Chart chart = new Chart(results);
        PANELS.forEach(chart::panel);
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
                role="img" font-family="sans-serif" font-size="13" fill="#1f2328">
                <title>Delaywheel beside its peers</title>
                <rect width="%1$d" height="%2$d" fill="#fff"/>
                %3$s</svg>
                """, WIDTH, chart.top, chart.body);
    }

    private void panel(Panel panel) {
        List<Row> rows = results.rows().stream()
                .filter(row ->
                        row.scenario().equals(panel.scenario()) && row.metric().equals(panel.metric()))
                .toList();
        if (rows.isEmpty()) {
            return;
        }
        text(12, "font-weight=\"bold\"", panel.title());
        top += ROW;
        double longest = rows.stream()
                .mapToDouble(row -> bound(row, Results.HIGHEST))
                .max()
                .orElseThrow();
        rows.forEach(row -> bar(row, longest > 0 ? BARS_WIDTH / longest : 0));
        top += ROW / 2;
    }

    private void bar(Row row, double pixelsPerUnit) {
        double left = BARS_LEFT + Math.max(0, bound(row, Results.LOWEST)) * pixelsPerUnit;
        double right = BARS_LEFT + Math.max(0, bound(row, Results.HIGHEST)) * pixelsPerUnit;
        text(BARS_LEFT - 8, "text-anchor=\"end\"", row.system());
        body.append(String.format(
                Locale.ROOT,
                """
                <rect x="%d" y="%d" width="%.1f" height="16" fill="%s"/>
                <path d="M%.1f %dH%.1f" stroke="#1f2328"/>
                """,
                BARS_LEFT,
                top + 4,
                Math.max(1, row.value() * pixelsPerUnit),
                row.system().equals("delaywheel") ? "#2f81f7" : "#afb8c1",
                left,
                top + 12,
                right));
        text((int) right + 8, "text-anchor=\"start\"", Table.number(row.value()));
        top += ROW;
    }

    private double bound(Row row, String suffix) {
        return results.find(row.scenario(), row.system(), row.metric() + suffix).orElse(row.value());
    }

    private void text(int x, String attributes, String text) {
        String escaped = text.replace("&", "&amp;").replace("<", "&lt;");
        body.append("<text x=\"" + x + "\" y=\"" + (top + 16) + "\" " + attributes + ">" + escaped + "</text>\n");
    }
}
