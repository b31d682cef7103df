package io.delaywheel.spring;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.Update;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.apache.pulsar.common.schema.SchemaType;

/**
 * Gives a bean's method the latest value of every live key of a compacted topic, and then every change, with the promise
 * of {@link CompactedConsumerTemplate}.
 *
 * <pre>
 * &#64;LatestValueListener(topic = "prices")
 * void on(Update&lt;Price&gt; update) { ... }
 * </pre>
 *
 * <p>The one parameter is an {@link Update}, or a {@code List} of them for a batch. Its type gives the schema, as a
 * payload's does for sending. Calls come one at a time. If one throws, its key comes again after a pause. Attributes
 * that are text may hold {@code ${…}} and {@code #{…}}, which are resolved at start-up.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface LatestValueListener {

    /** The topic, by a short or full name. */
    String topic();

    /**
     * The name of a checkpoint, for a method that keeps a copy in the application's database. Each call then runs in a
     * transaction that also moves the checkpoint, a restart brings only what has changed, and one instance runs it at a time.
     */
    String checkpoint() default "";

    /** The kind of schema to derive from the type. By default it is inferred. */
    SchemaType schemaType() default SchemaType.NONE;

    /** The name of a bean that is the {@code Schema}, in place of a derived one. */
    String schema() default "";

    /** The most updates after one freshness check, in place of {@code delay.compacted.batch-size}. */
    String batchSize() default "";

    /** Whether the application is ready only once this listener has caught up, or another instance runs its checkpoint. */
    String awaitCaughtUp() default "true";

    /** Whether the method also gets values that do not decode, each with its {@link Update#failure()}. Otherwise they are only reported. Such a call is tried again only with a checkpoint. */
    boolean includeUndecodable() default false;

    /** Whether it runs at all. */
    String enabled() default "true";
}
