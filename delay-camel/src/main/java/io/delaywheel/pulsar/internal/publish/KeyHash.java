package io.delaywheel.pulsar.internal.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.pulsar.client.api.HashingScheme;

/** The hash by which Pulsar's producers pick a key's partition. */
final class KeyHash {

    private KeyHash() {}

    static int of(String key, HashingScheme scheme) {
        int hash = scheme == HashingScheme.JavaStringHash ? key.hashCode() : MurmurHash3.hash32x86(key.getBytes(UTF_8));
        return hash & Integer.MAX_VALUE;
    }
}
