package io.delaywheel.camel;

import io.delaywheel.IfPending;
import io.delaywheel.camel.internal.DelayProducer;
import io.delaywheel.camel.internal.draft.DraftErrors;
import io.delaywheel.camel.internal.draft.DraftField;
import io.delaywheel.camel.internal.draft.MessageDraft;
import org.apache.camel.Category;
import org.apache.camel.Consumer;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.apache.camel.support.DefaultEndpoint;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/** Schedule, cancel and move delayed Pulsar messages, in the transaction of the route. */
@UriEndpoint(
        firstVersion = "0.1.0",
        scheme = "delay",
        title = "Delay",
        syntax = "delay:to",
        producerOnly = true,
        category = Category.MESSAGING,
        headersClass = DelayHeaders.class)
public final class DelayEndpoint extends DefaultEndpoint {

    private static final String ANY = "*";

    /** The endpoint that names no destination. */
    static final String ANY_URI = "delay:" + ANY;

    private static final DraftErrors ERRORS = new DraftErrors(
            "The endpoint has no destination. Name a topic in the URI.",
            "The endpoint has no due time. Give the option delay or at.",
            "Both delay and at are set. Give one of them.");

    @UriPath(description = "The destination topic, or * where a header names it or none is needed.")
    @Metadata(required = true)
    private String to;

    @UriParam(description = "The delay, with its unit, such as 30m or PT30M.")
    private @Nullable String delay;

    @UriParam(description = "The due time, with its zone or offset, such as 2030-01-31T09:00:00Z.")
    private @Nullable String at;

    @UriParam(defaultValue = "SEND", description = "What to do with an exchange.")
    private DelayOperation operation = DelayOperation.SEND;

    @UriParam(description = "Pulsar's message key.")
    private @Nullable String key;

    @UriParam(description = "The caller's own handle, unique among pending messages.")
    private @Nullable String name;

    @UriParam(description = "The label of a group of messages.")
    private @Nullable String tag;

    @UriParam(defaultValue = "KEEP_IF_EQUAL", description = "What to do when the name is taken.")
    private IfPending ifPending = IfPending.KEEP_IF_EQUAL;

    @UriParam(description = "With ifPending=REPLACE, the latest due time, counted from the first send.")
    private @Nullable String longestWait;

    @UriParam(description = "How late the message may leave before it is dropped instead.")
    private @Nullable String expires;

    @UriParam(description = "The rule of a series in six fields, such as 0 0 8 * * *. It needs zone and a name.")
    private @Nullable String cron;

    @UriParam(description = "The period of a series, such as 15m or P1M. It needs a name, and at as the first time.")
    private @Nullable String every;

    @UriParam(description = "The time zone of cron, or of a calendar period, such as Europe/Paris.")
    private @Nullable String zone;

    @UriParam(description = "The last instant of a series, with its zone or offset.")
    private @Nullable String until;

    @UriParam(description = "The number of times of a series.")
    private @Nullable String times;

    @UriParam(description = "What a series sends for missed times: LATEST, which is the default, ALL or SKIP.")
    private @Nullable String ifMissed;

    @UriParam(description = "Moves the due time later by a repeatable share of this window.")
    private @Nullable String spread;

    @UriParam(defaultValue = "NONE", description = "The kind of schema to derive from the body. NONE infers it.")
    private SchemaType schemaType = SchemaType.NONE;

    @UriParam(description = "The class to derive the schema from, in place of the body's own.")
    private @Nullable Class<?> schemaClass;

    @UriParam(description = "The schema to write the body with, in place of a derived one.")
    private @Nullable Schema<?> schema;

    @UriParam(description = "Whether a reschedule also stores the body as the new payload.")
    private boolean replacePayload;

    /** The options that are read from their text once. */
    private MessageDraft parsed = new MessageDraft(ERRORS);

    DelayEndpoint(String uri, DelayComponent component, String to) {
        super(uri, component);
        this.to = to;
    }

    @Override
    protected void doInit() throws Exception {
        super.doInit();
        if (schema != null && schemaClass != null) {
            throw new IllegalArgumentException("Both schema and schemaClass are set. Give one of them.");
        }
        parsed = new MessageDraft(ERRORS);
        if (!to.equals(ANY)) {
            parsed.to(getComponent().parts().destinations().resolve(to));
        }
        parse(DraftField.DELAY, delay);
        parse(DraftField.AT, at);
        parse(DraftField.LONGEST_WAIT, longestWait);
        parse(DraftField.EXPIRES, expires);
        parse(DraftField.CRON, cron);
        parse(DraftField.EVERY, every);
        parse(DraftField.ZONE, zone);
        parse(DraftField.UNTIL, until);
        parse(DraftField.TIMES, times);
        parse(DraftField.IF_MISSED, ifMissed);
        parse(DraftField.SPREAD, spread);
        if (operation == DelayOperation.SEND) {
            parsed.destination().ifPresent(getComponent()::announce);
        }
    }

    private void parse(DraftField<?> field, @Nullable String option) {
        if (option != null) {
            parsed.set(field, option);
        }
    }

    /** What the options say, for each field that an exchange has no header for. */
    private MessageDraft defaults() {
        return new MessageDraft(ERRORS)
                .put(DraftField.KEY, key)
                .put(DraftField.NAME, name)
                .put(DraftField.TAG, tag)
                .put(DraftField.IF_PENDING, ifPending)
                .orElse(parsed);
    }

    @Override
    public Producer createProducer() {
        return new DelayProducer(this, getComponent().parts(), this::defaults);
    }

    @Override
    public Consumer createConsumer(Processor processor) {
        throw new UnsupportedOperationException(
                "A delay: endpoint only takes messages. Receive them from their topic, with a pulsar: endpoint.");
    }

    @Override
    public DelayComponent getComponent() {
        return (DelayComponent) super.getComponent();
    }

    public String getTo() {
        return to;
    }

    public void setTo(String to) {
        this.to = to;
    }

    public @Nullable String getDelay() {
        return delay;
    }

    public void setDelay(@Nullable String delay) {
        this.delay = delay;
    }

    public @Nullable String getAt() {
        return at;
    }

    public void setAt(@Nullable String at) {
        this.at = at;
    }

    public DelayOperation getOperation() {
        return operation;
    }

    public void setOperation(DelayOperation operation) {
        this.operation = operation;
    }

    public @Nullable String getKey() {
        return key;
    }

    public void setKey(@Nullable String key) {
        this.key = key;
    }

    public @Nullable String getName() {
        return name;
    }

    public void setName(@Nullable String name) {
        this.name = name;
    }

    public @Nullable String getTag() {
        return tag;
    }

    public void setTag(@Nullable String tag) {
        this.tag = tag;
    }

    public IfPending getIfPending() {
        return ifPending;
    }

    public void setIfPending(IfPending ifPending) {
        this.ifPending = ifPending;
    }

    public @Nullable String getLongestWait() {
        return longestWait;
    }

    public void setLongestWait(@Nullable String longestWait) {
        this.longestWait = longestWait;
    }

    public @Nullable String getExpires() {
        return expires;
    }

    public void setExpires(@Nullable String expires) {
        this.expires = expires;
    }

    public @Nullable String getCron() {
        return cron;
    }

    public void setCron(@Nullable String cron) {
        this.cron = cron;
    }

    public @Nullable String getEvery() {
        return every;
    }

    public void setEvery(@Nullable String every) {
        this.every = every;
    }

    public @Nullable String getZone() {
        return zone;
    }

    public void setZone(@Nullable String zone) {
        this.zone = zone;
    }

    public @Nullable String getUntil() {
        return until;
    }

    public void setUntil(@Nullable String until) {
        this.until = until;
    }

    public @Nullable String getTimes() {
        return times;
    }

    public void setTimes(@Nullable String times) {
        this.times = times;
    }

    public @Nullable String getIfMissed() {
        return ifMissed;
    }

    public void setIfMissed(@Nullable String ifMissed) {
        this.ifMissed = ifMissed;
    }

    public @Nullable String getSpread() {
        return spread;
    }

    public void setSpread(@Nullable String spread) {
        this.spread = spread;
    }

    public SchemaType getSchemaType() {
        return schemaType;
    }

    public void setSchemaType(SchemaType schemaType) {
        this.schemaType = schemaType;
    }

    public @Nullable Class<?> getSchemaClass() {
        return schemaClass;
    }

    public void setSchemaClass(@Nullable Class<?> schemaClass) {
        this.schemaClass = schemaClass;
    }

    public @Nullable Schema<?> getSchema() {
        return schema;
    }

    public void setSchema(@Nullable Schema<?> schema) {
        this.schema = schema;
    }

    public boolean isReplacePayload() {
        return replacePayload;
    }

    public void setReplacePayload(boolean replacePayload) {
        this.replacePayload = replacePayload;
    }
}
