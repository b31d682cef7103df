package io.delaywheel.checks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.Payload;
import io.delaywheel.Receipt;
import io.delaywheel.Scheduler;
import io.delaywheel.spring.DelayedSend;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.CtMethod;
import javassist.CtNewConstructor;
import javassist.CtNewMethod;
import javassist.bytecode.AnnotationDefaultAttribute;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** japicmp compares the checkout with the release. The other tests plant changes in the checkout's class files. */
@Tag("ci")
class ApiTest {
    private static final String IMPORTS =
            "META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports";
    private static final String RECEIPT_PARTS =
            "io.delaywheel.DelayId id, java.time.Instant due, io.delaywheel.Receipt$Outcome outcome";

    private static ReleasedApi api;
    private static Build checkout;

    private interface Change {
        void apply(CtClass type) throws Exception;
    }

    @BeforeAll
    static void readBoth(@TempDir Path scratch) throws Exception {
        api = new ReleasedApi(scratch);
        checkout = Build.ofCheckout();
    }

    @Test
    void theCheckoutKeepsTheReleasesApi() throws IOException {
        assertThat(api.breaksIn(checkout))
                .as("breaks of the API; see CONTRIBUTING.md")
                .isEmpty();
    }

    @Test
    void theApiSpansEveryModule() {
        assertThat(api.classFiles())
                .contains(
                        "io/delaywheel/DelayedMessage$Builder.class",
                        "io/delaywheel/pulsar/intake/Intake.class",
                        "io/delaywheel/spring/DelayTemplate.class",
                        "io/delaywheel/broker/DelayFilter.class",
                        "io/delaywheel/test/broker/LocalBroker.class",
                        "io/delaywheel/test/TestWheel.class");
    }

    @Test
    void whatTheReleasesJavadocLeavesOutIsNoApi() {
        assertThat(api.classFiles())
                .doesNotContain(
                        "io/delaywheel/store/Store.class",
                        "io/delaywheel/engine/Machinery.class",
                        "io/delaywheel/pulsar/payload/MessageProperties.class");
    }

    @Test
    void aRemovedTypeIsABreak() throws IOException {
        assertThat(api.breaksIn(checkout.without("io/delaywheel/spring/DelayedSend.class")))
                .contains("io.delaywheel.spring.DelayedSend: CLASS_REMOVED");
    }

    @Test
    void aRemovedMethodIsABreak() throws Exception {
        assertThat(breaksAfter(Scheduler.class, type -> type.removeMethod(type.getDeclaredMethod("cancelTag"))))
                .contains("io.delaywheel.Scheduler.cancelTag: METHOD_REMOVED");
    }

    @Test
    void aNewMethodWithoutADefaultIsABreak() throws Exception {
        assertThat(breaksAfter(
                        Scheduler.class,
                        type -> type.addMethod(CtNewMethod.make("public abstract void planted();", type))))
                .contains("io.delaywheel.Scheduler.planted: METHOD_ADDED_TO_INTERFACE");
    }

    @Test
    void aNewAttributeOfAnAnnotationWithoutADefaultIsABreak() throws Exception {
        assertThat(breaksAfter(
                        DelayedSend.class,
                        type -> type.addMethod(CtNewMethod.make("public abstract int planted();", type))))
                .anyMatch(line -> line.startsWith("io.delaywheel.spring.DelayedSend.planted: "));
    }

    @Test
    void aNewMethodWithADefaultIsNoBreak() throws Exception {
        assertThat(breaksAfter(Scheduler.class, type -> {
                    type.addMethod(CtNewMethod.make("public abstract void planted();", type));
                    type.getDeclaredMethod("planted").setBody("{}");
                }))
                .noneMatch(line -> line.contains("planted"));
    }

    @Test
    void aNewAttributeOfAnAnnotationWithADefaultIsNoBreak() throws Exception {
        assertThat(breaksAfter(DelayedSend.class, type -> {
                    CtMethod planted = CtNewMethod.make("public abstract String planted();", type);
                    planted.setAttribute(
                            AnnotationDefaultAttribute.tag,
                            type.getDeclaredMethod("key").getAttribute(AnnotationDefaultAttribute.tag));
                    type.addMethod(planted);
                }))
                .noneMatch(line -> line.contains("planted"));
    }

    @Test
    void aMethodThatIsNoLongerPublicIsABreak() throws Exception {
        assertThat(breaksAfter(
                        Payload.class, type -> type.getDeclaredMethod("size").setModifiers(0)))
                .contains("io.delaywheel.Payload.size: METHOD_LESS_ACCESSIBLE");
    }

    @Test
    void aRecordThatGrowsAndLosesItsOldConstructorIsABreak() throws Exception {
        assertThat(breaksAfter(Receipt.class, type -> type.getConstructors()[0].addParameter(CtClass.intType)))
                .contains("io.delaywheel.Receipt.new: CONSTRUCTOR_REMOVED");
    }

    @Test
    void aRecordThatGrowsAndKeepsItsOldConstructorIsNoBreak() throws Exception {
        assertThat(breaksAfter(Receipt.class, type -> {
                    type.addConstructor(
                            CtNewConstructor.make("public Receipt(" + RECEIPT_PARTS + ", int planted) {}", type));
                    type.addMethod(CtNewMethod.make("public int planted() { return 0; }", type));
                }))
                .noneMatch(line -> line.startsWith(Receipt.class.getName()));
    }

    @Test
    void aRenamedAutoConfigurationIsABreak() throws IOException {
        String name = "io.delaywheel.spring.autoconfigure.DelayEngineAutoConfiguration";
        String renamed = String.join("\n", checkout.lines(IMPORTS)).replace(name, name + "2");

        assertThat(api.breaksIn(checkout.with(IMPORTS, renamed.getBytes(UTF_8))))
                .contains(name + ": AUTO_CONFIGURATION_REMOVED");
    }

    private static List<String> breaksAfter(Class<?> type, Change change) throws Exception {
        String file = type.getName().replace('.', '/') + ".class";
        CtClass changed = new ClassPool(true)
                .makeClass(new ByteArrayInputStream(checkout.files().get(file)));
        change.apply(changed);
        return api.breaksIn(checkout.with(file, changed.toBytecode()));
    }
}
