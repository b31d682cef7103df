package io.delaywheel.pulsar;

import static io.delaywheel.pulsar.CompactedTopic.CLIENT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.delaywheel.pulsar.CompactedReadException.Reason;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.CryptoKeyReader;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.impl.DefaultCryptoKeyReader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class CompactedEncryptionTest {

    private static final int PKCS8_HEADER_BYTES = 26;

    private final CryptoKeyReader keys = newKeys();
    private final List<CompactedOptions> unable =
            List.of(CompactedOptions.defaults(), CompactedOptions.defaults().withCryptoKeyReader(newKeys()));

    CompactedEncryptionTest() throws GeneralSecurityException {}

    @Test
    void aValueThatCannotBeDecryptedIsReportedAndHidesTheOlderOne() throws Exception {
        try (CompactedTopic topic = encryptedBetweenPlainWrites(false)) {
            for (CompactedOptions options : unable) {
                Snapshot<String> snapshot = snapshot(topic, options);
                assertThat(snapshot).isEqualTo(Map.of("C", "1"));
                assertThat(snapshot.undecodable()).containsOnlyKeys("A", "B");
                assertThat(snapshot.undecodable().get("A")).hasMessageContaining("cryptoKeyReader");
            }
        }
    }

    @Test
    @Tag("ci")
    void aBatchThatCannotBeDecryptedFailsTheCall() throws Exception {
        try (CompactedTopic topic = encryptedBetweenPlainWrites(true)) {
            for (CompactedOptions options : unable) {
                assertThatExceptionOfType(CompactedReadException.class)
                        .isThrownBy(() -> snapshot(topic, options))
                        .withMessageContaining("cryptoKeyReader")
                        .extracting(CompactedReadException::reason)
                        .isEqualTo(Reason.REFUSED);
            }
        }
    }

    /** Also checks that the right keys read it all. */
    private CompactedTopic encryptedBetweenPlainWrites(boolean batched) throws Exception {
        CompactedTopic topic = CompactedTopic.plain();
        topic.write("A=1");
        try (Producer<String> producer = CLIENT.newProducer(Schema.STRING)
                .topic(topic.name)
                .enableBatching(batched)
                .batchingMaxPublishDelay(1, MINUTES)
                .addEncryptionKey("prices")
                .cryptoKeyReader(keys)
                .create()) {
            var first = producer.newMessage().key("B").value("2").sendAsync();
            var second = producer.newMessage().key("A").value("2").sendAsync();
            producer.flush();
            first.join();
            second.join();
        }
        topic.write("C=1");
        assertThat(snapshot(topic, CompactedOptions.defaults().withCryptoKeyReader(keys)))
                .isEqualTo(Map.of("A", "2", "B", "2", "C", "1"));
        return topic;
    }

    private static Snapshot<String> snapshot(CompactedTopic topic, CompactedOptions options) {
        try (CompactedConsumerTemplate template = new CompactedConsumerTemplate(CLIENT, options)) {
            return template.snapshot(topic.name, Schema.STRING);
        }
    }

    static CryptoKeyReader newKeys() throws GeneralSecurityException {
        KeyPairGenerator rsa = KeyPairGenerator.getInstance("RSA");
        rsa.initialize(1024);
        KeyPair pair = rsa.generateKeyPair();
        byte[] pkcs8 = pair.getPrivate().getEncoded();
        return DefaultCryptoKeyReader.builder()
                .defaultPublicKey(dataUrl("PUBLIC KEY", pair.getPublic().getEncoded()))
                .defaultPrivateKey(
                        dataUrl("RSA PRIVATE KEY", Arrays.copyOfRange(pkcs8, PKCS8_HEADER_BYTES, pkcs8.length)))
                .build();
    }

    private static String dataUrl(String kind, byte[] key) {
        Base64.Encoder base64 = Base64.getEncoder();
        String pem = "-----BEGIN " + kind + "-----\n" + base64.encodeToString(key) + "\n-----END " + kind + "-----\n";
        return "data:application/x-pem-file;base64," + base64.encodeToString(pem.getBytes(UTF_8));
    }
}
