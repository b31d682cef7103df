package io.delaywheel.benchmarks.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A Markdown table that also reads well in a terminal. */
public final class Table {

    private final List<List<String>> rows = new ArrayList<>();

    public Table(String... headings) {
        rows.add(List.of(headings));
    }

    public void add(String... cells) {
        rows.add(List.of(cells));
    }

    /** A number with separators, and with decimals only where it is small. */
    public static String number(double value) {
        double size = Math.abs(value);
        int decimals = size >= 100 || value == Math.rint(value) ? 0 : size >= 10 ? 1 : size >= 1 ? 2 : 3;
        return String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }

    @Override
    public String toString() {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        List<String> lines = new ArrayList<>();
        for (List<String> row : rows) {
            lines.add(line(column -> row.get(column)
                    + " ".repeat(widths[column] - row.get(column).length())));
        }
        lines.add(1, line(column -> "-".repeat(widths[column])));
        return String.join("", lines);
    }

    private String line(IntFunction<String> cell) {
        return IntStream.range(0, rows.get(0).size()).mapToObj(cell).collect(Collectors.joining(" | ", "| ", " |\n"));
    }
}
