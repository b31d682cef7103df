package io.delaywheel.spring.internal.host;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Asks the beans of Spring for Apache Pulsar, where there are any, what its own template would do. It goes by
 * reflection, so that one jar serves each generation of that library without depending on it.
 */
public final class SpringPulsarBeans {

    private static final String PACKAGE = "org.springframework.pulsar.core.";

    private final ConfigurableBeanFactory beans;
    private final SingletonSupplier<Optional<Object>> schemas = SingletonSupplier.of(() -> bean("SchemaResolver"));
    private final SingletonSupplier<Optional<Object>> topics = SingletonSupplier.of(() -> bean("TopicResolver"));

    public SpringPulsarBeans(ConfigurableBeanFactory beans) {
        this.beans = beans;
    }

    /** The {@code tenant/namespace} of short topic names. */
    public Optional<String> namespace() {
        return bean("PulsarTopicBuilder")
                .map(builder -> (String) call(builder, "getFullyQualifiedNameForTopic", List.of(String.class), "any"))
                .map(topic -> topic.substring(topic.indexOf("://") + "://".length(), topic.lastIndexOf('/')));
    }

    /** The schema that a class is mapped to. */
    public @Nullable Schema<?> schema(Class<?> type) {
        List<Class<?>> signature = List.of(Class.class, boolean.class);
        return (Schema<?>) schemas.obtain()
                .flatMap(resolver -> value(call(resolver, "resolveSchema", signature, type, false)))
                .orElse(null);
    }

    /** The JSON schema of a class, with the mapper that the resolver was given. */
    public Schema<?> jsonSchema(Class<?> type) {
        List<Class<?>> byClass = List.of(Class.class, boolean.class);
        List<Class<?>> byKind = List.of(SchemaType.class, ResolvableType.class);
        return schemas.obtain()
                .flatMap(resolver -> json(call(resolver, "resolveSchema", byClass, type, true))
                        .or(() -> json(call(
                                resolver, "resolveSchema", byKind, SchemaType.JSON, ResolvableType.forClass(type)))))
                .orElseGet(() -> Schema.JSON(type));
    }

    private static Optional<Schema<?>> json(Object resolved) {
        return value(resolved)
                .<Schema<?>>map(Schema.class::cast)
                .filter(schema ->
                        schema.getSchemaInfo() != null && schema.getSchemaInfo().getType() == SchemaType.JSON);
    }

    /** The topic that a class is mapped to. */
    public @Nullable String topic(Class<?> type) {
        List<Class<?>> signature = List.of(String.class, Class.class, Supplier.class);
        Supplier<@Nullable String> noDefault = () -> null;
        return (String) topics.obtain()
                .flatMap(resolver -> value(call(resolver, "resolveTopic", signature, null, type, noDefault)))
                .orElse(null);
    }

    private Optional<Object> bean(String simpleName) {
        ClassLoader loader = beans.getBeanClassLoader();
        if (!ClassUtils.isPresent(PACKAGE + simpleName, loader)) {
            return Optional.empty();
        }
        Class<?> type = ClassUtils.resolveClassName(PACKAGE + simpleName, loader);
        return Optional.ofNullable(beans.getBeanProvider(type).getIfUnique());
    }

    private static Optional<?> value(Object resolved) {
        return (Optional<?>) call(resolved, "value", List.of());
    }

    private static Object call(Object target, String name, List<Class<?>> signature, @Nullable Object... arguments) {
        Method method = ClassUtils.getMethod(target.getClass(), name, signature.toArray(Class<?>[]::new));
        ReflectionUtils.makeAccessible(method);
        return requireNonNull(ReflectionUtils.invokeMethod(method, target, arguments));
    }
}
