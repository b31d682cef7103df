package io.delaywheel.spring.integration;

import io.delaywheel.IfPending;
import io.delaywheel.Repeat;
import io.delaywheel.internal.Times;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.DelayedMessageBuilder;
import java.time.Duration;
import java.time.temporal.TemporalAccessor;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaType;
import org.springframework.expression.Expression;
import org.springframework.integration.dsl.MessageHandlerSpec;
import org.springframework.integration.expression.FunctionExpression;
import org.springframework.integration.expression.ValueExpression;
import org.springframework.messaging.Message;

/**
 * Sets up a {@link DelayMessageHandler}, in the words of {@link DelayedMessageBuilder}. It needs one of {@code delay},
 * {@code at} and {@code repeat}. A method that ends in {@code Expression} takes SpEL over the message, such as {@code headers.orderId}.
 */
public final class DelayHandlerSpec extends MessageHandlerSpec<DelayHandlerSpec, DelayMessageHandler> {

    private final DelayMessageHandler handler;

    DelayHandlerSpec(Expression to) {
        handler = new DelayMessageHandler(to);
        target = handler;
    }

    public DelayHandlerSpec delay(Duration delay) {
        handler.setDelay(new ValueExpression<>(delay));
        return this;
    }

    /** A delay with its unit, such as {@code 30m}. */
    public DelayHandlerSpec delay(String delay) {
        return delay(Times.duration(delay));
    }

    public <P> DelayHandlerSpec delay(Function<Message<P>, Duration> delay) {
        handler.setDelay(new FunctionExpression<>(delay));
        return this;
    }

    public DelayHandlerSpec delayExpression(String delay) {
        handler.setDelay(PARSER.parseExpression(delay));
        return this;
    }

    /** The due time, with a zone or offset. */
    public <P> DelayHandlerSpec at(Function<Message<P>, TemporalAccessor> at) {
        handler.setAt(new FunctionExpression<>(at));
        return this;
    }

    public DelayHandlerSpec atExpression(String at) {
        handler.setAt(PARSER.parseExpression(at));
        return this;
    }

    /** Makes a series of each message, which then needs a name. */
    public DelayHandlerSpec repeat(Repeat repeat) {
        handler.setRepeat(new ValueExpression<>(repeat));
        return this;
    }

    public <P> DelayHandlerSpec repeat(Function<Message<P>, Repeat> repeat) {
        handler.setRepeat(new FunctionExpression<>(repeat));
        return this;
    }

    public DelayHandlerSpec repeatExpression(String repeat) {
        handler.setRepeat(PARSER.parseExpression(repeat));
        return this;
    }

    /** Moves each due time later by a repeatable share of this window. */
    public DelayHandlerSpec spread(Duration window) {
        return customize((builder, message) -> builder.spread(window));
    }

    /** Pulsar's message key: a {@code byte[]} for a binary key, null for none, or anything else for its text. */
    public <P> DelayHandlerSpec key(Function<Message<P>, ?> key) {
        handler.setKey(new FunctionExpression<>(key));
        return this;
    }

    public DelayHandlerSpec keyExpression(String key) {
        handler.setKey(PARSER.parseExpression(key));
        return this;
    }

    /** The caller's own handle, unique among pending messages. */
    public <P> DelayHandlerSpec name(Function<Message<P>, String> name) {
        handler.setName(new FunctionExpression<>(name));
        return this;
    }

    public DelayHandlerSpec nameExpression(String name) {
        handler.setName(PARSER.parseExpression(name));
        return this;
    }

    /** The caller's label for a group of messages. */
    public <P> DelayHandlerSpec tag(Function<Message<P>, String> tag) {
        handler.setTag(new FunctionExpression<>(tag));
        return this;
    }

    public DelayHandlerSpec tagExpression(String tag) {
        handler.setTag(PARSER.parseExpression(tag));
        return this;
    }

    /** The Pulsar message's properties. No header becomes one by itself. */
    public <P> DelayHandlerSpec properties(Function<Message<P>, Map<String, ?>> properties) {
        handler.setProperties(new FunctionExpression<>(properties));
        return this;
    }

    public DelayHandlerSpec propertiesExpression(String properties) {
        handler.setProperties(PARSER.parseExpression(properties));
        return this;
    }

    /** What to do when a pending message already has the name. */
    public DelayHandlerSpec ifPending(IfPending ifPending) {
        return customize((builder, message) -> builder.ifPending(ifPending));
    }

    /** With {@link IfPending#REPLACE}, the latest due time, counted from the first send under the name. */
    public DelayHandlerSpec longestWait(Duration longestWait) {
        return customize((builder, message) -> builder.longestWait(longestWait));
    }

    /** How late a message may leave before it is dropped instead. */
    public DelayHandlerSpec expires(Duration expires) {
        return customize((builder, message) -> builder.expires(expires));
    }

    /** The schema to write with, in place of the inferred one. */
    public DelayHandlerSpec schema(Schema<?> schema) {
        return customize((builder, message) -> builder.schema(schema));
    }

    /** The kind of schema to derive from the payload's class, in place of the inferred one. */
    public DelayHandlerSpec schemaType(SchemaType schemaType) {
        return customize((builder, message) -> builder.schemaType(schemaType));
    }

    /** The class to derive the schema from, in place of the payload's own: the supertype that consumers name. */
    public DelayHandlerSpec schemaClass(Class<?> schemaClass) {
        return customize((builder, message) -> builder.schemaClass(schemaClass));
    }

    /** Sets anything else, such as an event time. It runs last, for each message. */
    public DelayHandlerSpec customize(BiConsumer<DelayedMessageBuilder, Message<?>> customizer) {
        handler.addCustomizer(customizer);
        return this;
    }

    /** The template to send with, in place of the application's one bean. */
    public DelayHandlerSpec template(DelayTemplate template) {
        handler.setTemplate(template);
        return this;
    }
}
