package io.delaywheel.spring.aop;

import org.jspecify.annotations.Nullable;

/** The value of an annotation's attribute, parsed once and read at each call. */
interface Attribute<T extends @Nullable Object> {

    T valueIn(Call call);

    /** An attribute whose value is known at start-up. */
    record Fixed<T>(T value) implements Attribute<T> {
        @Override
        public T valueIn(Call call) {
            return value;
        }
    }
}
