package io.delaywheel.pulsar.internal.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import org.apache.pulsar.client.api.CryptoKeyReader;
import org.apache.pulsar.client.api.EncryptionKeyInfo;

/** One RSA key pair for end-to-end encryption. */
final class Keys implements CryptoKeyReader {

    private static final long serialVersionUID = 1;

    private final KeyPair pair;

    Keys() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(1024);
        pair = generator.generateKeyPair();
    }

    @Override
    public EncryptionKeyInfo getPublicKey(String name, Map<String, String> metadata) {
        return pem("PUBLIC KEY", pair.getPublic().getEncoded());
    }

    @Override
    public EncryptionKeyInfo getPrivateKey(String name, Map<String, String> metadata) {
        // Pulsar reads PKCS #1, which is what follows the 26 bytes of PKCS #8's header.
        byte[] wrapped = pair.getPrivate().getEncoded();
        return pem("RSA PRIVATE KEY", Arrays.copyOfRange(wrapped, 26, wrapped.length));
    }

    private static EncryptionKeyInfo pem(String kind, byte[] key) {
        String text = "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                .formatted(kind, Base64.getMimeEncoder().encodeToString(key), kind);
        return new EncryptionKeyInfo(text.getBytes(UTF_8), Map.of());
    }
}
