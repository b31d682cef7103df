package io.delaywheel.pulsar.internal.publish;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.apache.pulsar.client.api.HashingScheme;
import org.apache.pulsar.client.impl.JavaStringHash;
import org.apache.pulsar.client.impl.Murmur3Hash32;
import org.junit.jupiter.api.Test;

class KeyHashTest {

    @Test
    void itIsThatOfPulsarsProducers() {
        Random random = new Random(1);
        for (int length = 0; length < 2_000; length++) {
            int[] characters = random.ints(length % 40, 0, length % 2 == 0 ? 0x100 : 0x20000)
                    .toArray();
            String key = new String(characters, 0, characters.length);

            assertThat(KeyHash.of(key, HashingScheme.JavaStringHash))
                    .isEqualTo(JavaStringHash.getInstance().makeHash(key));
            assertThat(KeyHash.of(key, HashingScheme.Murmur3_32Hash))
                    .isEqualTo(Murmur3Hash32.getInstance().makeHash(key));
        }
    }
}
