package io.delaywheel.spring;

import io.delaywheel.IfMissed;
import io.delaywheel.IfPending;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.apache.pulsar.common.schema.SchemaType;

/**
 * Schedules a message when the method returns, inside the method's transaction. The message exists if and only if that
 * transaction commits. With no transaction it is stored on its own, before the call returns. A method that throws, or
 * returns null, an empty {@code Optional} or Kotlin's {@code Result.failure}, schedules nothing.
 *
 * <p>{@link #to}, {@link #delay}, {@link #longestWait}, {@link #expires} and {@link #spread} take a literal, a
 * <code>${placeholder}</code> or a <code>#{expression}</code>. The attributes of a series take those, or SpEL that starts
 * with {@code #}. The other texts are SpEL over the arguments and {@code #result}, as in {@code
 * Cacheable}. A call from the same object passes no proxy, and so sends nothing.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Repeatable(DelayedSend.Several.class)
public @interface DelayedSend {

    /** The topic: a short or full name. */
    String to();

    /** The delay with its unit, such as {@code 30m}. Give this, {@link #at} or {@link #cron}. */
    String delay() default "";

    /** SpEL for the due time, with a zone or offset. With {@link #every}, it is the first time. */
    String at() default "";

    /** Makes a series, by Spring's six fields, such as {@code 0 0 8 * * *}. It needs {@link #zone} and {@link #name}. */
    String cron() default "";

    /** Makes a series, by a duration such as {@code 15m} or a period such as {@code P1M}. It needs {@link #at} and {@link #name}. */
    String every() default "";

    /** The time zone of {@link #cron}, or of a period in place of that of {@link #at}. */
    String zone() default "";

    /** The last instant of a series. An expression that gives null sets none. */
    String until() default "";

    /** The number of times of a series. An expression that gives null sets none. */
    String times() default "";

    /** What a series sends for the times that it has missed. */
    IfMissed ifMissed() default IfMissed.LATEST;

    /** Moves the due time later by a share of this window, which follows from the key, or else from the name. */
    String spread() default "";

    /** SpEL for Pulsar's message key. Messages of one destination and key arrive in due order. */
    String key() default "";

    /** SpEL for the caller's own handle, which is unique among pending messages and must not be null or blank. */
    String name() default "";

    /** SpEL for the label of a group of messages, which must not be null or blank. */
    String tag() default "";

    /**
     * SpEL for the payload, in place of the return value. The literal {@code null} schedules a delete of the key; any
     * other expression that gives null is an error.
     */
    String payload() default "";

    /**
     * SpEL for a collection or an array, such as {@code #result}. Each element is sent as a message of its own, and all
     * are stored or none. The other attributes see it as {@code #element}, and it is the default {@link #payload}.
     */
    String forEach() default "";

    /**
     * The class to derive the schema from: the supertype that consumers name, such as a sealed interface. By default it
     * is each payload's own class. {@code Object.class} says the same, and silences the warning about an abstract type.
     */
    Class<?> schemaClass() default void.class;

    /** The kind of schema to derive from the payload's class. {@code NONE} infers it. */
    SchemaType schemaType() default SchemaType.NONE;

    /** SpEL for a map of properties, such as <code>{'shop': #order.shop()}</code>. */
    String properties() default "";

    /** SpEL that must be true for the message to be sent. */
    String condition() default "";

    /** What to do when a pending message already has the {@link #name}. */
    IfPending ifPending() default IfPending.KEEP_IF_EQUAL;

    /** With {@link IfPending#REPLACE}, the latest due time, counted from the first send under the name. */
    String longestWait() default "";

    /** How late the message may leave before it is dropped instead. The default is never. */
    String expires() default "";

    /** Holds repeated annotations. Their messages are stored together or not at all. */
    @Documented
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
    @interface Several {
        DelayedSend[] value();
    }
}
