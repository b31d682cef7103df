package io.delaywheel.internal;

import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * Keeps users' text from forging or flooding log lines and error messages.
 *
 * <p>Internal: it is public for the other modules, and may change.
 */
public final class Text {

    private static final int MAX_LENGTH = 600;

    private Text() {}

    /** The value in single quotes, on one line, cut after 600 characters. */
    public static String quote(@Nullable Object value) {
        return value == null ? "null" : "'" + oneLine(value.toString()) + "'";
    }

    /** The kind and message of an error's root cause, on one line. */
    public static String reason(Throwable error) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(error);
        String kind = root.getClass().getSimpleName();
        return root.getMessage() == null ? kind : kind + ": " + oneLine(root.getMessage());
    }

    /** The text with line breaks and other invisible characters escaped, cut after 600 characters. */
    public static String oneLine(String text) {
        StringBuilder line = new StringBuilder();
        text.codePoints().limit(MAX_LENGTH).forEach(c -> {
            switch (Character.getType(c)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.SURROGATE,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR -> line.append(String.format("\\u%04x", c));
                default -> line.appendCodePoint(c);
            }
        });
        return text.codePointCount(0, text.length()) > MAX_LENGTH ? line + "..." : line.toString();
    }
}
