package io.delaywheel.spring.internal.settings;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;

/** How settings are spelled as environment variables, whose names cannot hold a topic's dashes, dots or case. */
final class EnvironmentVariables {

    static final String INBOX_FORM = "For any topic, set DELAY_INTAKE_INBOX_LABEL_TOPIC to the inbox and"
            + " DELAY_INTAKE_INBOX_LABEL_TO to its target, with one word of your choice as LABEL.";

    private static final String DESTINATION_FORM = "For any topic, set DELAY_DESTINATIONS_LABEL_TOPIC to its name and"
            + " then, for example, DELAY_DESTINATIONS_LABEL_EXACTLY_ONCE, with one word of your choice as LABEL.";

    private static final ConfigurationPropertyName INBOXES = ConfigurationPropertyName.of("delay.intake.inboxes");

    private EnvironmentVariables() {}

    /** With an underscore for each dot and dash, which is one of the two spellings that Boot reads. */
    static String spell(ConfigurationPropertyName name) {
        return IntStream.range(0, name.getNumberOfElements())
                .mapToObj(i -> name.getElement(i, Form.ORIGINAL))
                .collect(joining("_"))
                .replace('-', '_')
                .toUpperCase(Locale.ROOT);
    }

    /** What to do about a variable that nothing read, if it can only have been meant for this library. */
    static Optional<String> fixFor(ConfigurationPropertyName unread) {
        String variable = spell(unread);
        if (variable.startsWith("DELAY_DESTINATIONS_")) {
            return Optional.of(DESTINATION_FORM);
        }
        if (variable.startsWith("DELAY_INTAKE_INBOX")) {
            return Optional.of(INBOX_FORM);
        }
        return variable.matches("DELAY_(DESTINATION_?DEFAULTS|PULSAR_TLS).*")
                ? Optional.of("Correct or remove it.")
                : Optional.empty();
    }

    /** The inbox that a variable names, if Boot had to read an underscore in it as a dot. */
    static Optional<String> inboxWithDots(ConfigurationPropertyName variable) {
        int first = INBOXES.getNumberOfElements();
        if (!INBOXES.isAncestorOf(variable) || variable.getNumberOfElements() == first + 1) {
            return Optional.empty();
        }
        return Optional.of(IntStream.range(first, variable.getNumberOfElements())
                .mapToObj(i -> variable.getElement(i, Form.ORIGINAL))
                .collect(joining(".")));
    }
}
