package io.delaywheel.checks;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.AccessTarget.CodeUnitAccessTarget;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.delaywheel.Destination;
import io.delaywheel.Scheduler;
import io.delaywheel.spi.Deduplication;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Publisher;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** An interface grows by default methods. A wrapper that misses one still compiles, and hides the wrapped object's own. */
class ForwardersTest {

    /** A class that implements an interface by calling the same methods on another object. */
    private record Forwarder(JavaClass type, JavaClass face) {

        /** One that holds no such object and passes on a single method has picked that method on purpose. */
        static Stream<Forwarder> among(JavaClasses classes) {
            return classes.stream()
                    .filter(type -> !type.isInterface())
                    .flatMap(type -> type.getAllRawInterfaces().stream()
                            .filter(Product::isOpenToUsers)
                            .map(face -> new Forwarder(type, face)))
                    .filter(candidate ->
                            candidate.methods().filter(candidate::passesOn).count() >= (candidate.holdsOne() ? 1 : 2));
        }

        Stream<String> missed() {
            return methods()
                    .filter(method -> !passesOn(method))
                    .map(method -> type.getSimpleName() + " misses " + face.getSimpleName() + "." + method.getName());
        }

        private boolean holdsOne() {
            return type.getAllFields().stream()
                    .anyMatch(field -> field.getRawType().equals(face));
        }

        private Stream<JavaMethod> methods() {
            return face.getMethods().stream()
                    .filter(method -> method.getModifiers().contains(JavaModifier.PUBLIC)
                            && !method.getModifiers().contains(JavaModifier.STATIC));
        }

        private boolean passesOn(JavaMethod method) {
            return type.getAllMethods().stream()
                    .filter(own -> !own.getOwner().isInterface()
                            && own.getName().equals(method.getName())
                            && own.getRawParameterTypes().equals(method.getRawParameterTypes()))
                    .anyMatch(own -> reaches(own, method, new HashSet<>()));
        }

        /** Follows calls, lambdas and method references within the class. */
        private static boolean reaches(JavaCodeUnit from, JavaMethod goal, Set<JavaCodeUnit> seen) {
            return seen.add(from)
                    && Stream.concat(
                                    from.getMethodCallsFromSelf().stream(), from.getMethodReferencesFromSelf().stream())
                            .map(access -> (CodeUnitAccessTarget) access.getTarget())
                            .anyMatch(target -> target.getFullName().equals(goal.getFullName())
                                    || (target.getOwner().equals(from.getOwner())
                                            && target.resolveMember()
                                                    .filter(next -> reaches(next, goal, seen))
                                                    .isPresent()));
        }
    }

    @Test
    void everyForwarderPassesOnEveryMethod() {
        assertThat(Forwarder.among(Product.CLASSES).flatMap(Forwarder::missed)).isEmpty();
    }

    @Test
    void theScanFindsTheKnownForwarders() {
        assertThat(Forwarder.among(Product.CLASSES)
                        .<Class<?>>map(forwarder -> forwarder.face().reflect()))
                .contains(Scheduler.class, Publisher.class, Deduplication.class, DeliveryListener.class);
    }

    @Test
    void aDefaultMethodThatIsLeftOutOrAnsweredInPlaceIsFound() {
        JavaClasses planted = new ClassFileImporter().importClasses(Forgetful.class, Publisher.class);

        assertThat(Forwarder.among(planted).flatMap(Forwarder::missed))
                .contains("Forgetful misses Publisher.deduplication", "Forgetful misses Publisher.isConnected")
                .doesNotContain("Forgetful misses Publisher.publish");
    }

    private record Forgetful(Publisher wrapped) implements Publisher {
        @Override
        public boolean isConnected(Destination to) {
            return true;
        }

        @Override
        public CompletableFuture<List<PublishResult>> publish(
                Destination to, List<Delivery> messages, BooleanSupplier owned) {
            return wrapped.publish(to, messages, owned);
        }
    }
}
