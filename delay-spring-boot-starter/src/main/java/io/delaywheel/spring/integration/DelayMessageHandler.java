package io.delaywheel.spring.integration;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Payload;
import io.delaywheel.Repeat;
import io.delaywheel.camel.internal.draft.DraftErrors;
import io.delaywheel.camel.internal.draft.DraftField;
import io.delaywheel.camel.internal.draft.DraftRules;
import io.delaywheel.internal.Checks;
import io.delaywheel.internal.Times;
import io.delaywheel.pulsar.internal.payload.MessageProperties;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.DelayedMessageBuilder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.common.LiteralExpression;
import org.springframework.integration.expression.ExpressionUtils;
import org.springframework.integration.handler.AbstractMessageHandler;
import org.springframework.messaging.Message;

/**
 * Schedules each message's payload, on the flow's thread and in its transaction: the delayed message exists if and only
 * if that transaction commits. The payload {@link Payload#delete()} schedules a delete of the key. Only the expressions
 * given here are read, so a sender's headers cannot steer a message. {@link Delay} is the short way to make one.
 */
public class DelayMessageHandler extends AbstractMessageHandler {

    private static final String ONE_DUE_TIME =
            "A delay handler needs exactly one of delay and at, or repeat for a series.";
    private static final DraftErrors ERRORS =
            new DraftErrors("The destination is null. Give a topic name.", ONE_DUE_TIME, ONE_DUE_TIME);

    private final Expression to;
    private @Nullable Expression delay;
    private @Nullable Expression at;
    private @Nullable Expression repeat;
    private @Nullable Expression key;
    private @Nullable Expression name;
    private @Nullable Expression tag;
    private @Nullable Expression properties;
    private BiConsumer<DelayedMessageBuilder, Message<?>> customizer = (builder, message) -> {};
    private @Nullable DelayTemplate template;
    private @Nullable EvaluationContext context;

    /** @param to gives the topic's short or full name */
    public DelayMessageHandler(Expression to) {
        this.to = to;
    }

    /** Gives a {@code Duration}, or text with a unit. Set this or {@link #setAt}. */
    public void setDelay(Expression delay) {
        this.delay = delay;
    }

    /** Gives a time with a zone or offset, or its text. Set this or {@link #setDelay}. */
    public void setAt(Expression at) {
        this.at = at;
    }

    /** Gives the {@link Repeat} of a series, in place of a delay or a time. It needs {@link #setName}. */
    public void setRepeat(Expression repeat) {
        this.repeat = repeat;
    }

    /** Gives a {@code byte[]} for a binary key, null for none, or anything else for its text. */
    public void setKey(Expression key) {
        this.key = key;
    }

    /** Gives the caller's own handle, which must not be null or blank. */
    public void setName(Expression name) {
        this.name = name;
    }

    /** Gives the label of a group of messages, which must not be null or blank. */
    public void setTag(Expression tag) {
        this.tag = tag;
    }

    /** Gives a map of properties. */
    public void setProperties(Expression properties) {
        this.properties = properties;
    }

    /** Adds a step that runs after the expressions, for each message. */
    public void addCustomizer(BiConsumer<DelayedMessageBuilder, Message<?>> step) {
        customizer = customizer.andThen(step);
    }

    /** The template to send with, in place of the application's one bean. */
    public void setTemplate(DelayTemplate template) {
        this.template = template;
    }

    @Override
    public String getComponentType() {
        return "delay:outbound-channel-adapter";
    }

    @Override
    protected void onInit() {
        super.onInit();
        Set<DraftField<?>> given = new HashSet<>();
        if (delay != null) {
            given.add(DraftField.DELAY);
        }
        if (at != null) {
            given.add(DraftField.AT);
        }
        if (repeat != null) {
            // A customizer may give the name.
            given.addAll(List.of(DraftField.REPEAT, DraftField.NAME));
        }
        DraftRules.requireTiming(given, ERRORS);
        if (template == null) {
            template = getBeanFactory().getBean(DelayTemplate.class);
        }
        if (to instanceof LiteralExpression literal) {
            // Fails the start, and not the first message, for a name that is no topic.
            template.message(null).to(literal.getExpressionString());
        }
        context = ExpressionUtils.createStandardEvaluationContext(getBeanFactory());
    }

    @Override
    protected void handleMessageInternal(Message<?> message) {
        boolean delete = Payload.delete().equals(message.getPayload());
        DelayedMessageBuilder builder = requireNonNull(template, "The handler is not initialised. Make it a bean.")
                .message(delete ? null : message.getPayload());
        String topic = text(to, message);
        if (topic == null) {
            throw new IllegalArgumentException(ERRORS.noDestination());
        }
        builder.to(topic);
        if (delay != null) {
            builder.delay(Times.duration(value(delay, message)));
        } else if (repeat != null) {
            builder.repeat(requireNonNull(DraftField.REPEAT.read(value(repeat, message))));
        } else {
            builder.at(Times.instant(value(at, message)));
        }
        Object keyValue = value(key, message);
        if (keyValue instanceof byte[] bytes) {
            builder.keyBytes(bytes);
        } else if (keyValue != null) {
            builder.key(keyValue.toString());
        } else if (delete) {
            throw new IllegalArgumentException("A delete needs a key, and this message has none. Give key.");
        }
        if (name != null) {
            builder.name(Checks.label("name", text(name, message)));
        }
        if (tag != null) {
            builder.tag(Checks.label("tag", text(tag, message)));
        }
        builder.properties(MessageProperties.of(value(properties, message)));
        customizer.accept(builder, message);
        builder.send();
    }

    private @Nullable String text(Expression expression, Message<?> message) {
        Object value = value(expression, message);
        return value == null ? null : value.toString();
    }

    private @Nullable Object value(@Nullable Expression expression, Message<?> message) {
        return expression == null ? null : expression.getValue(requireNonNull(context), message);
    }
}
