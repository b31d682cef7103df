package io.delaywheel.spring.internal.annotation;

import static java.util.stream.Collectors.toSet;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.IfMissed;
import io.delaywheel.IfPending;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.camel.internal.draft.DraftErrors;
import io.delaywheel.camel.internal.draft.DraftField;
import io.delaywheel.camel.internal.draft.DraftRules;
import io.delaywheel.camel.internal.draft.MessageDraft;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.spring.DelayedSend;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** One {@link DelayedSend}, parsed. */
final class SendPlan {

    private static final String ONE_DUE_TIME = "Give exactly one of delay and at, or a rule as cron or every.";
    private static final DraftErrors ERRORS = new DraftErrors("Give a topic as to.", ONE_DUE_TIME, ONE_DUE_TIME);

    /** The attributes that fill a field of the draft, in the order in which they are evaluated. */
    private static final List<Binding> BINDINGS = List.of(
            new Binding(DraftField.DELAY, DelayedSend::delay, Syntax.TEMPLATE),
            new Binding(DraftField.AT, DelayedSend::at, Syntax.SPEL),
            new Binding(DraftField.KEY, DelayedSend::key, Syntax.SPEL),
            new Binding(DraftField.NAME, DelayedSend::name, Syntax.SPEL),
            new Binding(DraftField.TAG, DelayedSend::tag, Syntax.SPEL),
            new Binding(DraftField.PROPERTIES, DelayedSend::properties, Syntax.SPEL),
            new Binding(DraftField.LONGEST_WAIT, DelayedSend::longestWait, Syntax.TEMPLATE),
            new Binding(DraftField.EXPIRES, DelayedSend::expires, Syntax.TEMPLATE),
            new Binding(DraftField.SPREAD, DelayedSend::spread, Syntax.TEMPLATE),
            new Binding(DraftField.CRON, DelayedSend::cron, Syntax.EITHER),
            new Binding(DraftField.EVERY, DelayedSend::every, Syntax.EITHER),
            new Binding(DraftField.ZONE, DelayedSend::zone, Syntax.EITHER),
            new Binding(DraftField.UNTIL, DelayedSend::until, Syntax.EITHER),
            new Binding(DraftField.TIMES, DelayedSend::times, Syntax.EITHER),
            new Binding(
                    DraftField.IF_MISSED,
                    send -> send.ifMissed() == IfMissed.LATEST
                            ? ""
                            : send.ifMissed().name(),
                    Syntax.TEMPLATE));

    private record Binding(DraftField<?> field, Function<DelayedSend, String> text, Syntax syntax) {}

    private enum Syntax {
        /** A literal, a placeholder, or text with <code>#{expressions}</code>. */
        TEMPLATE,
        SPEL,
        /** SpEL if it starts as a variable, a quoted text, a type or a bean's member does, and otherwise a template. */
        EITHER;

        private static final Pattern STARTS_AS_SPEL = Pattern.compile("\\s*(#(?!\\{)|'|T\\(|@\\w+\\.)");

        boolean isTemplate(String text) {
            return this == EITHER ? !STARTS_AS_SPEL.matcher(text).lookingAt() : this == TEMPLATE;
        }
    }

    private final @Nullable AttributeValue<List<@Nullable Object>> elements;
    private final AttributeValue<Boolean> condition;
    private final AttributeValue<Destination> to;
    private final Function<MethodCall, @Nullable Object> payload;
    private final SchemaType schema;
    private final @Nullable Class<?> schemaClass;
    private final IfPending ifPending;
    private final List<BiConsumer<MessageDraft, MethodCall>> fields = new ArrayList<>();

    /** @throws IllegalArgumentException if no call could ever give a valid message */
    SendPlan(DelayedSend send, boolean hasResult, AttributeParser ofCall, DestinationResolver destinations) {
        List<Binding> given = BINDINGS.stream()
                .filter(binding -> !binding.text().apply(send).isBlank())
                .toList();
        check(send, given.stream().<DraftField<?>>map(Binding::field).collect(toSet()), hasResult);
        elements = send.forEach().isBlank() ? null : ofCall.expression("forEach", send.forEach(), SendPlan::elements);
        AttributeParser parser = elements == null ? ofCall : ofCall.with(MethodCall.ELEMENT);
        condition = parser.condition(send.condition());
        to = parser.template("to", send.to(), destinations::resolve);
        payload = payload(send, parser);
        schema = send.schemaType();
        schemaClass = DeclaredPayload.schemaClass(send);
        ifPending = send.ifPending();
        for (Binding binding : given) {
            fields.add(parse(binding.field(), binding.text().apply(send), binding.syntax(), parser));
        }
    }

    /** The destination, unless an expression gives it. */
    Optional<Destination> literalDestination() {
        return to instanceof AttributeValue.Fixed<Destination> fixed ? Optional.of(fixed.value()) : Optional.empty();
    }

    /** @throws IllegalArgumentException if the annotation names a class that has no schema */
    void checkSchema(PayloadEncoder encoder) {
        if (schemaClass != null) {
            encoder.schemaFor(schemaClass, schema);
        }
    }

    /** The messages of a call: at most one, or at most one for each element. */
    List<DelayedMessage> messages(MethodCall call, PayloadEncoder encoder) {
        List<DelayedMessage> messages = new ArrayList<>();
        Runnable addOne = () -> {
            if (condition.valueIn(call)) {
                messages.add(message(call, encoder));
            }
        };
        if (elements == null) {
            addOne.run();
        } else {
            elements.valueIn(call).forEach(element -> call.withElement(element, addOne));
        }
        return messages;
    }

    private DelayedMessage message(MethodCall call, PayloadEncoder encoder) {
        Object value = payload.apply(call);
        MessageDraft draft = new MessageDraft(ERRORS)
                .to(to.valueIn(call))
                .put(DraftField.IF_PENDING, ifPending)
                .schemaType(schema)
                .schemaClass(schemaClass);
        fields.forEach(field -> field.accept(draft, call));
        return draft.build(value, encoder);
    }

    private static <T> BiConsumer<MessageDraft, MethodCall> parse(
            DraftField<T> field, String text, Syntax syntax, AttributeParser parser) {
        Function<@Nullable Object, Optional<T>> reader = given -> Optional.ofNullable(field.readInRange(given));
        AttributeValue<Optional<T>> attribute = syntax.isTemplate(text)
                ? parser.template(field.name(), text, reader)
                : parser.expression(field.name(), text, reader);
        return (draft, call) -> draft.put(field, attribute.valueIn(call).orElse(null));
    }

    private static void check(DelayedSend send, Set<DraftField<?>> given, boolean hasResult) {
        DraftRules.requireTiming(given, ERRORS);
        refuse(
                !hasResult && send.payload().isBlank() && send.forEach().isBlank(),
                "It returns nothing to send. Return the payload, or give payload.");
        refuse(
                !send.forEach().isBlank()
                        && !send.name().isBlank()
                        && !send.name().contains("#" + MethodCall.ELEMENT),
                "All elements would have one name, and only one would be sent. Use #element in name.");
        DraftRules.checkCombination(given, send.ifPending(), isDelete(send));
    }

    private static void refuse(boolean wrong, String fix) {
        if (wrong) {
            throw new IllegalArgumentException(fix);
        }
    }

    private static boolean isDelete(DelayedSend send) {
        return send.payload().strip().equals("null");
    }

    private static Function<MethodCall, @Nullable Object> payload(DelayedSend send, AttributeParser parser) {
        if (send.payload().isBlank() && send.forEach().isBlank()) {
            return MethodCall::result;
        }
        if (isDelete(send)) {
            return call -> null;
        }
        String text = send.payload().isBlank() ? "#" + MethodCall.ELEMENT : send.payload();
        AttributeValue<Object> payload = parser.expression("payload", text, value -> {
            Object present = MethodCall.content(value);
            if (present == null) {
                throw new IllegalArgumentException("It gave null. Skip such calls with condition,"
                        + " or write payload = \"null\" to schedule a delete.");
            }
            return present;
        });
        return payload::valueIn;
    }

    /** A stream or an iterator is refused, because reading it would leave nothing for the method's caller. */
    private static List<@Nullable Object> elements(@Nullable Object value) {
        Object given = MethodCall.content(value);
        List<@Nullable Object> elements = new ArrayList<>();
        if (given instanceof Iterable<?> iterable) {
            iterable.forEach(elements::add);
        } else if (ObjectUtils.isArray(given) && !(given instanceof byte[])) {
            Collections.addAll(elements, ObjectUtils.toObjectArray(given));
        } else {
            throw new IllegalArgumentException("It gave " + AttributeParser.kindOf(given)
                    + ". Give a collection or an array, such as the values() of a map, or {} for none.");
        }
        return elements;
    }
}
