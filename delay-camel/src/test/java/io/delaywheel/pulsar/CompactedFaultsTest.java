package io.delaywheel.pulsar;

import static io.delaywheel.pulsar.CompactedTopic.CLIENT;
import static io.delaywheel.pulsar.CompactedTopic.drain;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.delaywheel.pulsar.CompactedReadException.Reason;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.client.api.AuthenticationFactory;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.policies.data.AuthAction;
import org.apache.pulsar.common.policies.data.RetentionPolicies;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class CompactedFaultsTest {

    private static final byte[] SECRET = (UUID.randomUUID().toString() + UUID.randomUUID()).getBytes(UTF_8);

    private final CompactedConsumerTemplate template = new CompactedConsumerTemplate(CLIENT);

    @AfterEach
    void closeReaders() {
        template.close();
    }

    @Test
    void aValueThatDoesNotDecodeIsReportedWithItsKeyAndBlocksNoOther() throws Exception {
        String topic = "numbers-" + UUID.randomUUID();
        CompactedReader<Integer> reader = template.open(topic, Schema.INT32);
        try (Producer<byte[]> producer = CLIENT.newProducer().topic(topic).create()) {
            producer.newMessage().key("bad").value(Schema.INT32.encode(1)).send();
            producer.newMessage().key("bad").value("secret".getBytes(UTF_8)).send();
            producer.newMessage().key("good").value(Schema.INT32.encode(2)).send();
        }

        Snapshot<Integer> snapshot = template.snapshot(topic, Schema.INT32, List.of("bad"));
        assertThat(snapshot).isEqualTo(Map.of("good", 2));
        assertThat(snapshot.undecodable()).containsOnlyKeys("bad");
        assertThat(snapshot.gone()).isEmpty();

        Update<Integer> bad = reader.receive(Duration.ZERO).orElseThrow();
        assertThat(bad.failure()).isPresent();
        assertThat(failure(Reason.UNDECODABLE, bad::value))
                .hasMessageContaining("'bad'")
                .hasMessageNotContaining("secret");
        assertThat(reader.receive(Duration.ZERO).map(Update::value)).contains(2);
        assertThat(template.count(CompactedCount.UNDECODABLE)).isEqualTo(2);
    }

    @Test
    void keylessMessagesAreCountedAndSkipped() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("=x", "A=1", "=y");
            assertThat(template.snapshot(topic.name, Schema.STRING)).isEqualTo(Map.of("A", "1"));
            assertThat(template.count(CompactedCount.KEYLESS)).isEqualTo(2);
        }
    }

    @Test
    void theLimitIsOnLiveKeysAndNotOnMessages() throws Exception {
        CompactedConsumerTemplate limited =
                template.withOptions(CompactedOptions.defaults().withMaxKeys(3));
        try (CompactedTopic topic = CompactedTopic.of(0, true)) {
            topic.write(IntStream.range(0, 6000)
                    .mapToObj(i -> i % 3 == 0 ? "A=" + i : "short" + i / 3 + (i % 3 == 1 ? "=1" : "="))
                    .toArray(String[]::new));
            topic.write("B=1", "C=1");
            assertThat(limited.snapshot(topic.name, Schema.STRING)).containsOnlyKeys("A", "B", "C");

            topic.write("D=1");

            assertThat(failure(Reason.TOO_MANY_KEYS, () -> limited.open(topic.name, Schema.STRING)))
                    .hasMessageContaining("more than 3 keys")
                    .hasMessageContaining("maxKeys");
            await().untilAsserted(() -> assertThat(topic.subscriptions()).isEmpty());
        }
    }

    @Test
    void aBacklogThatTakesTooLongFailsTheCall() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write(IntStream.range(0, 600).mapToObj(i -> "A=" + i).toArray(String[]::new));
            CompactedConsumerTemplate hasty =
                    template.withOptions(CompactedOptions.defaults().withCatchUpTimeout(Duration.ofMillis(1)));
            assertThat(failure(Reason.NOT_FRESH, () -> hasty.snapshot(topic.name, Schema.STRING)))
                    .hasMessageContaining("catchUpTimeout");
        }
    }

    @Test
    void anotherSchemaOrAMissingNamespaceIsRefused() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1");
            assertThat(failure(Reason.REFUSED, () -> template.snapshot(topic.name, Schema.JSON(Instant.class))))
                    .hasMessageContaining("IncompatibleSchema");
            failure(Reason.REFUSED, () -> template.snapshot("public/nowhere/prices", Schema.STRING));
        }
    }

    @Test
    void badArgumentsFailAtOnce() throws Exception {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> template.snapshot("a b", Schema.STRING))
                .withMessageContaining("not a topic name");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> template.listen("non-persistent://public/default/a", Schema.STRING, update -> {}))
                .withMessageContaining("Use a persistent topic");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CompactedOptions.defaults().withTimeout(Duration.ZERO))
                .withMessageContaining("timeout must be");
        try (CompactedTopic topic = CompactedTopic.plain()) {
            CompactedReader<String> reader = template.open(topic.name, Schema.STRING);
            assertThatIllegalArgumentException().isThrownBy(() -> reader.receive(Duration.ofSeconds(-1)));
            assertThatIllegalArgumentException().isThrownBy(() -> reader.receiveBatch(0, Duration.ZERO));
        }
    }

    @Test
    void anInterruptOrACloseEndsAWaitingCall() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            CompactedReader<String> reader = template.open(topic.name, Schema.STRING);
            Thread.currentThread().interrupt();
            failure(Reason.INTERRUPTED, () -> reader.receive(Duration.ofDays(1)));
            assertThat(Thread.interrupted()).isTrue();
            topic.write("A=1");
            assertThat(drain(reader)).containsExactly("A=1");

            long checks = template.count(CompactedCount.CHECKS);
            var waiting = CompletableFuture.supplyAsync(() -> reader.receive(Duration.ofDays(1)));
            await().until(() -> template.count(CompactedCount.CHECKS) > checks);
            template.close();

            assertThatThrownBy(() -> waiting.get(30, SECONDS)).hasCauseInstanceOf(IllegalStateException.class);
            assertThatIllegalStateException().isThrownBy(() -> template.open(topic.name, Schema.STRING));
        }
    }

    /** One test for two subjects, because each needs a broker of its own and that takes seconds to start. */
    @Test
    @Tag("ci")
    void needsOnlyTheRightToConsumeAndNeverAnswersWhileTheBrokerIsDown() throws Exception {
        try (LocalBroker broker = brokerWithTokens();
                PulsarAdmin admin = admin(broker, "admin");
                PulsarAdmin notAdmin = admin(broker, "reader");
                PulsarClient writer = client(broker, "admin");
                PulsarClient consumeOnly = client(broker, "reader");
                PulsarClient stranger = client(broker, "stranger");
                CompactedConsumerTemplate patient = new CompactedConsumerTemplate(
                        consumeOnly, CompactedOptions.defaults().withTimeout(Duration.ofSeconds(60)))) {
            admin.namespaces().setRetention("public/default", new RetentionPolicies(-1, -1));
            admin.namespaces().grantPermissionOnNamespace("public/default", "reader", Set.of(AuthAction.consume));
            admin.topics().createPartitionedTopic("prices", 2);
            send(writer, "A", "1");
            assertThatThrownBy(() -> notAdmin.topics().triggerCompaction("prices"))
                    .isInstanceOf(PulsarAdminException.NotAuthorizedException.class);
            assertThat(patient.snapshot("prices", Schema.STRING)).isEqualTo(Map.of("A", "1"));
            failure(Reason.REFUSED, () -> new CompactedConsumerTemplate(stranger).snapshot("prices", Schema.STRING));

            try (CompactedConsumerTemplate quick = patient.withOptions(CompactedOptions.defaults()
                    .withTimeout(Duration.ofSeconds(2))
                    .withFirstBackoff(Duration.ofMillis(10)))) {
                CompactedReader<String> reader = quick.open("prices", Schema.STRING);
                broker.kill();

                List<String> heard = new CopyOnWriteArrayList<>();
                CompactedListener listener = quick.listen("prices", Schema.STRING, new CompactedHandler<>() {
                    @Override
                    public void onUpdate(Update<String> update) {
                        heard.add(CompactedTopic.spell(update));
                    }

                    @Override
                    public void onReadFailure(RuntimeException failure) {
                        heard.add("failure");
                    }
                });
                assertThat(failure(Reason.NOT_FRESH, () -> reader.receive(Duration.ofDays(1))))
                        .hasMessageContaining("Cannot check the freshness of 'persistent://public/default/prices'");
                failure(Reason.NOT_FRESH, () -> quick.snapshot("prices", Schema.STRING));
                await().until(() -> heard.contains("failure"));
                assertThat(listener.isCaughtUp()).isFalse();

                broker.start();
                send(writer, "A", "2");

                await().atMost(60, SECONDS)
                        .ignoreException(CompactedReadException.class)
                        .untilAsserted(
                                () -> assertThat(reader.receive(Duration.ZERO).map(CompactedTopic::spell))
                                        .contains("A=2"));
                await().atMost(60, SECONDS).until(() -> heard.contains("A=2"));
            }
        }
    }

    private static CompactedReadException failure(Reason reason, ThrowingCallable call) {
        CompactedReadException failure = catchThrowableOfType(CompactedReadException.class, call);
        assertThat(failure).isNotNull();
        assertThat(failure.reason()).as(failure.getMessage()).isEqualTo(reason);
        return failure;
    }

    private static void send(PulsarClient client, String key, String value) throws Exception {
        try (Producer<String> producer =
                client.newProducer(Schema.STRING).topic("prices").create()) {
            producer.newMessage().key(key).value(value).send();
        }
    }

    private static LocalBroker brokerWithTokens() throws Exception {
        return LocalBroker.builder()
                .setting("authenticationEnabled", true)
                .setting("authorizationEnabled", true)
                .setting(
                        "authenticationProviders",
                        "org.apache.pulsar.broker.authentication.AuthenticationProviderToken")
                .setting("tokenSecretKey", "data:;base64," + Base64.getEncoder().encodeToString(SECRET))
                .setting("superUserRoles", "admin")
                .setting("brokerClientAuthenticationPlugin", "org.apache.pulsar.client.impl.auth.AuthenticationToken")
                .setting("brokerClientAuthenticationParameters", "token:" + token("admin"))
                .start();
    }

    private static PulsarClient client(LocalBroker broker, String role) throws Exception {
        return PulsarClient.builder()
                .serviceUrl(broker.serviceUrl())
                .authentication(AuthenticationFactory.token(token(role)))
                .build();
    }

    private static PulsarAdmin admin(LocalBroker broker, String role) throws Exception {
        return PulsarAdmin.builder()
                .serviceHttpUrl(broker.adminUrl())
                .authentication(AuthenticationFactory.token(token(role)))
                .build();
    }

    private static String token(String role) throws Exception {
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        String content = base64.encodeToString("{\"alg\":\"HS256\"}".getBytes(UTF_8)) + "."
                + base64.encodeToString(("{\"sub\":\"" + role + "\"}").getBytes(UTF_8));
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(SECRET, "HmacSHA256"));
        return content + "." + base64.encodeToString(mac.doFinal(content.getBytes(UTF_8)));
    }
}
