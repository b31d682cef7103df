package io.delaywheel.benchmarks.rig;

import io.delaywheel.internal.Text;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Reads {@code -D} options. An empty one counts as absent, because Maven hands over every option. */
public final class Options {

    private Options() {}

    public static Optional<String> text(String name) {
        return Optional.ofNullable(System.getProperty(name)).map(String::strip).filter(text -> !text.isEmpty());
    }

    public static boolean flag(String name) {
        return choice(name, List.of("false", "true")).equals("true");
    }

    public static double number(String name, double fallback, double least, double most) {
        String text = text(name).orElse(Double.toString(fallback));
        if (!text.matches("\\d[\\d_]*(\\.\\d+)?(E-?\\d+)?")) {
            throw invalid(name, text, "a number");
        }
        double value = Double.parseDouble(text.replace("_", ""));
        if (value < least || value > most) {
            throw invalid(name, text, "a number from " + least + " to " + most);
        }
        return value;
    }

    /** One of the choices; by default the first. */
    public static String choice(String name, List<String> choices) {
        String text = text(name).orElse(choices.get(0));
        if (!choices.contains(text)) {
            throw invalid(name, text, "one of " + choices);
        }
        return text;
    }

    /** Some of the choices, separated by commas; by default all. */
    public static List<String> choices(String name, Collection<String> choices) {
        List<String> picked = split(name, ",");
        for (String text : picked) {
            if (!choices.contains(text)) {
                throw invalid(name, text, "some of " + choices + ", separated by commas");
            }
        }
        return picked.isEmpty() ? List.copyOf(choices) : picked;
    }

    /** Words separated by spaces. */
    public static List<String> words(String name) {
        return split(name, "\\s+");
    }

    private static List<String> split(String name, String separator) {
        return text(name).stream()
                .flatMap(text -> Arrays.stream(text.split(separator)))
                .map(String::strip)
                .toList();
    }

    private static IllegalArgumentException invalid(String name, String text, String expected) {
        return new IllegalArgumentException("-D" + name + " holds " + Text.quote(text) + ". Give " + expected + ".");
    }
}
