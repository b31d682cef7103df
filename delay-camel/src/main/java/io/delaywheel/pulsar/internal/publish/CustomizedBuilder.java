package io.delaywheel.pulsar.internal.publish;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.interceptor.ProducerInterceptor;
import org.apache.pulsar.client.api.interceptor.ProducerInterceptorWrapper;
import org.jspecify.annotations.Nullable;

/** Shows a producer's builder to a customizer, and notes what that sets. Pulsar's builder can be written but not read. */
final class CustomizedBuilder implements InvocationHandler {

    /** The builder's methods by the other name that {@code loadConf} has for them. */
    private static final Map<String, String> METHOD_OF_KEY = Map.of(
            "topicName", "topic",
            "sendTimeoutMs", "sendTimeout",
            "multiSchema", "enableMultiSchema",
            "lazyStartPartitionedProducers", "enableLazyStartPartitionedProducers",
            "batchingEnabled", "enableBatching",
            "chunkingEnabled", "enableChunking",
            "customMessageRouter", "messageRouter");

    private final ProducerBuilder<?> builder;
    private final UnaryOperator<ProducerInterceptor> guard;
    private final Map<String, @Nullable Object> given = new HashMap<>();

    /** @param guard wraps each interceptor that is added */
    CustomizedBuilder(ProducerBuilder<?> builder, UnaryOperator<ProducerInterceptor> guard) {
        this.builder = builder;
        this.guard = guard;
    }

    ProducerBuilder<?> view() {
        return (ProducerBuilder<?>) Proxy.newProxyInstance(
                ProducerBuilder.class.getClassLoader(), new Class<?>[] {ProducerBuilder.class}, this);
    }

    /** Whether the last value given to a method of the builder is any but this one. A {@code loadConf} may give it as text. */
    boolean differs(String method, @Nullable Object allowed) {
        Object value = given.get(method);
        return value != null && (allowed == null || !value.toString().equals(allowed.toString()));
    }

    boolean hasNoSendTimeout() {
        Object millis = given.get("sendTimeout");
        return millis != null && Double.parseDouble(millis.toString()) <= 0;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // a builder answers with itself
    public @Nullable Object invoke(Object view, Method method, Object @Nullable [] arguments) throws Throwable {
        if (arguments != null && method.getName().equals("intercept")) {
            builder.intercept(Arrays.stream((Object[]) arguments[0])
                    .map(CustomizedBuilder::interceptor)
                    .map(guard)
                    .toArray(ProducerInterceptor[]::new));
            return view;
        }
        try {
            Object result = method.invoke(builder, arguments);
            if (arguments != null) {
                note(method.getName(), arguments);
            }
            return result == builder ? view : result;
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private void note(String method, Object[] arguments) {
        switch (method) {
            case "loadConf" ->
                ((Map<?, ?>) arguments[0])
                        .forEach((key, value) -> given.put(METHOD_OF_KEY.getOrDefault(key, key.toString()), value));
            case "sendTimeout" -> given.put(method, ((TimeUnit) arguments[1]).toMillis((Integer) arguments[0]));
            default -> given.put(method, arguments[0]);
        }
    }

    @SuppressWarnings("deprecation") // the builder still takes the older kind
    private static ProducerInterceptor interceptor(Object given) {
        return given instanceof ProducerInterceptor current
                ? current
                : new ProducerInterceptorWrapper((org.apache.pulsar.client.api.ProducerInterceptor<?>) given);
    }
}
