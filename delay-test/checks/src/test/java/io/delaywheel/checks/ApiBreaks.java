package io.delaywheel.checks;

import japicmp.model.AccessModifier;
import japicmp.model.JApiBehavior;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiHasAccessModifier;
import japicmp.model.JApiMethod;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import javassist.bytecode.AnnotationDefaultAttribute;

/** Picks from japicmp's findings on a type those that stop a user's code from linking or compiling. */
final class ApiBreaks {
    private static final Set<AccessModifier> VISIBLE = Set.of(AccessModifier.PUBLIC, AccessModifier.PROTECTED);

    private ApiBreaks() {}

    /** Lines such as {@code io.delaywheel.Scheduler.cancelTag: METHOD_REMOVED}. */
    static Stream<String> of(JApiClass type) {
        String name = type.getFullyQualifiedName();
        return Stream.of(
                        lines(name, Stream.of(type, type.getSuperclass())),
                        lines(name, type.getInterfaces().stream()),
                        visible(type.getFields())
                                .flatMap(field -> lines(name + "." + field.getName(), Stream.of(field))),
                        visible(type.getConstructors()).flatMap(made -> lines(name + ".new", withParameters(made))),
                        visible(type.getMethods())
                                .filter(method -> !isNewAttributeWithDefault(method))
                                .flatMap(method -> lines(
                                        name + "." + method.getName(),
                                        Stream.concat(withParameters(method), Stream.of(method.getReturnType())))))
                .flatMap(Function.identity());
    }

    private static <T extends JApiHasAccessModifier> Stream<T> visible(List<T> members) {
        return members.stream()
                .filter(member -> member.getAccessModifier()
                        .getOldModifier()
                        .or(member.getAccessModifier()::getNewModifier)
                        .filter(VISIBLE::contains)
                        .isPresent());
    }

    /** japicmp takes it for a new abstract method, but every use of the annotation still compiles. */
    private static boolean isNewAttributeWithDefault(JApiMethod method) {
        return method.getChangeStatus() == JApiChangeStatus.NEW
                && method.getNewMethod().orElseThrow().getAttribute(AnnotationDefaultAttribute.tag) != null;
    }

    private static Stream<JApiCompatibility> withParameters(JApiBehavior member) {
        return Stream.concat(Stream.of(member), member.getParameters().stream());
    }

    private static Stream<String> lines(String name, Stream<? extends JApiCompatibility> parts) {
        return parts.flatMap(part -> part.getCompatibilityChanges().stream())
                .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                .map(change -> name + ": " + change.getType());
    }
}
