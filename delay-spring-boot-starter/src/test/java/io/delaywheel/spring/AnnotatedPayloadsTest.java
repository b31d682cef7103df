package io.delaywheel.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delaywheel.NameInUseException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kotlin.Result;
import kotlin.ResultKt;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;

@ExtendWith(OutputCaptureExtension.class)
@Tag("ci")
class AnnotatedPayloadsTest {

    private static ConfigurableApplicationContext app;
    private static Sender sender;
    private static Stored stored;
    private static List<String> startUp;

    public record Reminder(String id, int hours) {}

    public sealed interface Event {}

    public record Placed(int items) implements Event {}

    record Committed(String id) {}

    record Committing(String id) {}

    static class Sender {
        @DelayedSend(
                to = "reminders",
                forEach = "#result",
                delay = "#{#element.hours()}h",
                name = "'reminder:' + #element.id()",
                condition = "#element.hours() > 0")
        public List<Reminder> plan(List<Reminder> reminders) {
            return reminders;
        }

        @DelayedSend(to = "t", delay = "1h", forEach = "#element", payload = "#element + '!'", name = "#element")
        public void shout(String... element) {}

        @DelayedSend(to = "t", delay = "1h", forEach = "#any")
        public void each(Object any) {}

        /** As Kotlin compiles a function that returns a Result. */
        @Transactional
        @CancelDelayed(name = "'old:' + #name", onMiss = OnMiss.IGNORE)
        @DelayedSend(to = "t", delay = "1h", name = "#name")
        public Object attempt(String name, Object result) {
            return result;
        }

        @TransactionalEventListener
        @DelayedSend(to = "t", delay = "1h", name = "#event.id()", payload = "#event.id()")
        public void afterCommit(Committed event) {}

        @TransactionalEventListener(phase = TransactionPhase.BEFORE_COMMIT)
        @DelayedSend(to = "t", delay = "1h", name = "#event.id()", payload = "#event.id()")
        public void beforeCommit(Committing event) {}
    }

    static class Declarations {
        @DelayedSend(to = "t", delay = "1h")
        public List<Reminder> list() {
            return List.of();
        }

        @DelayedSend(to = "t", delay = "1h")
        public Optional<Event> sealedResult() {
            return Optional.empty();
        }

        @DelayedSend(to = "t", delay = "1h", payload = "#event")
        public void sealedArgument(Event event) {}

        @DelayedSend(to = "t", delay = "1h", forEach = "#result")
        public List<Event> sealedElements() {
            return List.of();
        }

        @DelayedSend(to = "t", delay = "1h", schemaClass = Event.class)
        @DelayedSend(to = "t", delay = "1h", schemaClass = Object.class)
        public Event named() {
            return new Placed(1);
        }

        @DelayedSend(to = "t", delay = "1h", payload = "#bytes")
        @DelayedSend(to = "t", delay = "1h", payload = "#text")
        @DelayedSend(to = "t", delay = "1h")
        public int usual(byte[] bytes, CharSequence text) {
            return 1;
        }
    }

    @BeforeAll
    static void start(CapturedOutput log) {
        app = TestApp.schedulingOnly(Sender.class, Declarations.class).start();
        sender = app.getBean(Sender.class);
        stored = new Stored(app);
        startUp = log.getAll()
                .lines()
                .filter(line -> line.contains("@DelayedSend on"))
                .toList();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    private static Object boxed(Object result) throws Exception {
        return Result.class.getMethod("box-impl", Object.class).invoke(null, result);
    }

    @Test
    void eachElementIsAMessageWithItsOwnAttributes() {
        sender.plan(List.of(new Reminder("a", 1), new Reminder("b", 2), new Reminder("skipped", 0)));

        assertThat(stored.text("reminder:a")).isEqualTo("{\"id\":\"a\",\"hours\":1}");
        assertThat(stored.delay("reminder:b")).hasHours(2);
        assertThat(stored.has("reminder:skipped")).isFalse();
    }

    @Test
    void theElementsOfAnArgumentHideAnArgumentOfThatName() {
        sender.shout("hey", "ho");

        assertThat(List.of(stored.text("hey"), stored.text("ho"))).containsExactly("hey!", "ho!");
    }

    @Test
    void anElementThatCannotBeStoredUndoesTheOthersWithoutATransaction() {
        sender.plan(List.of(new Reminder("taken", 1)));

        assertThatThrownBy(() -> sender.plan(List.of(new Reminder("first", 1), new Reminder("taken", 2))))
                .isInstanceOf(NameInUseException.class);

        assertThat(stored.has("reminder:first")).isFalse();
    }

    @Test
    void aNullElementIsNoDeleteAndStoresNothing() {
        int before = stored.count();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> sender.each(Arrays.asList("a", null)))
                .withMessageContaining("It gave null");

        assertThat(stored.count()).isEqualTo(before);
    }

    @Test
    void thereAreAsManyMessagesAsElements() {
        int before = stored.count();

        sender.each(List.of());
        sender.each(IntStream.range(0, 2_000).toArray());

        assertThat(stored.count()).isEqualTo(before + 2_000);
    }

    @Test
    void aStreamIsRefusedAndLeftUnread() {
        Stream<String> stream = Stream.of("a");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> sender.each(stream))
                .withMessageContaining("Give a collection or an array");

        assertThat(stream).containsExactly("a");
    }

    @Test
    void aListWithoutForEachIsWarnedOfAtStartUp() {
        assertThat(startUp)
                .filteredOn(line -> line.contains("Declarations.list:"))
                .singleElement()
                .asString()
                .contains("forEach = \"#result\"");
    }

    @Test
    void aSealedTypeWithoutSchemaClassIsWarnedOfAtStartUp() {
        assertThat(startUp)
                .filteredOn(line -> line.contains("Declarations.sealed"))
                .hasSize(3)
                .allMatch(line -> line.contains("schemaClass = Event.class"));
    }

    @Test
    void noOtherDeclarationIsWarnedOf() {
        assertThat(startUp).hasSize(4);
    }

    @Test
    void kotlinsFailureSendsAndCancelsNothing() throws Exception {
        app.getBean(DelayTemplate.class)
                .message("v")
                .to("t")
                .delay(Duration.ofHours(1))
                .name("old:failed")
                .send();
        Object failure = ResultKt.createFailure(new IllegalStateException("no stock"));

        sender.attempt("failed", failure);
        sender.attempt("failed", boxed(failure));

        assertThat(stored.has("failed")).isFalse();
        assertThat(stored.has("old:failed")).isTrue();
    }

    @Test
    void kotlinsSuccessSendsItsValue() throws Exception {
        sender.attempt("succeeded", boxed("value"));

        assertThat(stored.text("succeeded")).isEqualTo("value");
    }

    @Test
    void theWarningOfAListenerAfterTheCommitNamesTheAtomicPhase(CapturedOutput log) {
        app.getBean(TransactionTemplate.class).executeWithoutResult(status -> app.publishEvent(new Committed("c1")));

        assertThat(stored.has("c1")).isTrue();
        assertThat(log.getAll().lines().filter(line -> line.contains("Sender.afterCommit")))
                .singleElement()
                .asString()
                .contains("phase = TransactionPhase.BEFORE_COMMIT")
                .doesNotContain("Add @Transactional");
    }

    @Test
    void aListenerBeforeTheCommitIsNotWarned(CapturedOutput log) {
        app.getBean(TransactionTemplate.class).executeWithoutResult(status -> app.publishEvent(new Committing("c2")));

        assertThat(stored.has("c2")).isTrue();
        assertThat(log.getAll()).doesNotContain("Sender.beforeCommit");
    }
}
