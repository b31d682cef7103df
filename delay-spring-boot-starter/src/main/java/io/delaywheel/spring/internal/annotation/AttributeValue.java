package io.delaywheel.spring.internal.annotation;

import org.jspecify.annotations.Nullable;

/** The value of an annotation's attribute, parsed once and read at each call. */
interface AttributeValue<T extends @Nullable Object> {

    T valueIn(MethodCall call);

    /** An attribute whose value is known at start-up. */
    record Fixed<T>(T value) implements AttributeValue<T> {
        @Override
        public T valueIn(MethodCall call) {
            return value;
        }
    }
}
