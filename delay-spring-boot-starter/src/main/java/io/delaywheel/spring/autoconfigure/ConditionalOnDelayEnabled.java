package io.delaywheel.spring.autoconfigure;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Matches if {@code delay.enabled} has the given value. */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@Conditional(ConditionalOnDelayEnabled.Matches.class)
@interface ConditionalOnDelayEnabled {

    boolean value() default true;

    /** Binds the setting, so that a word that is neither true nor false fails the start. */
    final class Matches implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            boolean wanted = metadata.getAnnotations()
                    .get(ConditionalOnDelayEnabled.class)
                    .getBoolean("value");
            return wanted
                    == Binder.get(context.getEnvironment())
                            .bind("delay.enabled", Boolean.class)
                            .orElse(true);
        }
    }
}
