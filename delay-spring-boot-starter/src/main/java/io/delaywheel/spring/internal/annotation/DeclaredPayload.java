package io.delaywheel.spring.internal.annotation;

import io.delaywheel.spring.DelayedSend;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/**
 * What a method's signature says about the payload of one {@link DelayedSend}. It knows the type of the result, of an
 * argument and of their elements, and nothing about any other expression.
 */
final class DeclaredPayload {

    private final AnnotatedMethod method;
    private final Map<String, Integer> positions;
    private final DelayedSend send;

    DeclaredPayload(AnnotatedMethod method, Map<String, Integer> positions, DelayedSend send) {
        this.method = method;
        this.positions = positions;
        this.send = send;
    }

    /** The class that an annotation derives its schema from, or null for each payload's own. */
    static @Nullable Class<?> schemaClass(DelayedSend send) {
        return send.schemaClass() == void.class || send.schemaClass() == Object.class ? null : send.schemaClass();
    }

    /**
     * A warning, if calls are likely to fail or their messages to be parked. Neither is certain: Spring Pulsar may map
     * the classes to a schema.
     *
     * @throws IllegalArgumentException if no call could ever give a valid message
     */
    Optional<String> check() {
        if (!send.forEach().isBlank()) {
            checkElements(typeOf(send.forEach()).toClass());
        }
        Class<?> type = payloadType().toClass();
        Class<?> schemaClass = schemaClass(send);
        if (schemaClass != null && type.isRecord() && !schemaClass.isAssignableFrom(type)) {
            throw new IllegalArgumentException("The payload is a " + type.getTypeName() + ", which is no "
                    + schemaClass.getTypeName() + ". Give one of its supertypes as schemaClass.");
        }
        String declared = "The payload is declared as " + type.getTypeName();
        if (holdsMany(type)) {
            return Optional.of(declared + ", for which Pulsar has no schema, so its calls will fail. To send each"
                    + " element as a message, give a collection or an array as forEach, such as forEach = \"#result\"."
                    + " To send one message, wrap it in a record.");
        }
        if (send.schemaClass() == void.class && standsForSeveralClasses(type)) {
            return Optional.of(
                    declared + ", so each of its classes is sent with a schema of its own, and a topic may"
                            + " refuse all but one. If consumers read the declared type, set schemaClass = "
                            + type.getSimpleName()
                            + ".class, and let @JsonTypeInfo tell the classes apart. If this is meant, set schemaClass = Object.class.");
        }
        return Optional.empty();
    }

    private static void checkElements(Class<?> type) {
        boolean closed =
                Modifier.isFinal(type.getModifiers()) && !type.getName().equals("kotlin.Result");
        boolean hasElements = Iterable.class.isAssignableFrom(type) || isArray(type);
        if (!hasElements && (closed || holdsMany(type))) {
            throw new IllegalArgumentException("forEach is a " + type.getTypeName()
                    + ". Give a collection or an array, such as the values() of a map.");
        }
    }

    private ResolvableType payloadType() {
        String payload = send.payload().strip();
        if (send.forEach().isBlank()) {
            return typeOf(payload.isEmpty() ? "#" + MethodCall.RESULT : payload);
        }
        if (!payload.isEmpty() && !payload.equals("#" + MethodCall.ELEMENT)) {
            return typeOf(payload);
        }
        ResolvableType all = typeOf(send.forEach());
        return content(
                all.isArray() ? all.getComponentType() : all.as(Iterable.class).getGeneric());
    }

    private ResolvableType typeOf(String expression) {
        String text = expression.strip();
        Integer position = text.startsWith("#") ? positions.get(text.substring(1)) : null;
        if (position != null) {
            return content(method.argumentType(position));
        }
        return text.equals("#" + MethodCall.RESULT) ? content(method.resultType()) : ResolvableType.NONE;
    }

    private static ResolvableType content(ResolvableType type) {
        return type.toClass() == Optional.class ? type.getGeneric() : type;
    }

    private static boolean holdsMany(Class<?> type) {
        return isArray(type)
                || type == Iterable.class
                || Collection.class.isAssignableFrom(type)
                || Map.class.isAssignableFrom(type)
                || BaseStream.class.isAssignableFrom(type);
    }

    private static boolean isArray(Class<?> type) {
        return type.isArray() && type != byte[].class;
    }

    /** The JDK's own abstract types, such as {@code CharSequence}, have no schema that could be named. */
    private static boolean standsForSeveralClasses(Class<?> type) {
        return (type.isSealed() || Modifier.isAbstract(type.getModifiers()))
                && !ClassUtils.isPrimitiveOrWrapper(type)
                && !type.isArray()
                && !type.isEnum()
                && !type.getName().startsWith("java.");
    }
}
