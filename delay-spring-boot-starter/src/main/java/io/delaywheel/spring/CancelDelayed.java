package io.delaywheel.spring;

import io.delaywheel.CancelOutcome;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Cancels a pending message when the method returns, inside the method's transaction and before any {@link DelayedSend}
 * of the same method. A method that throws cancels nothing.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Repeatable(CancelDelayed.Several.class)
public @interface CancelDelayed {

    /** SpEL over the arguments and {@code #result} for the message's name, which must not be null or blank. */
    String name();

    /** SpEL that must be true for the cancel to be made. */
    String condition() default "";

    /** What to do when the outcome is not {@link CancelOutcome#CANCELLED}. */
    OnMiss onMiss() default OnMiss.WARN;

    /** Holds repeated annotations. */
    @Documented
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
    @interface Several {
        CancelDelayed[] value();
    }
}
