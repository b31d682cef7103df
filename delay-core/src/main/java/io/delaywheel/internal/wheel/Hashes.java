package io.delaywheel.internal.wheel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Hashes that are stored, and so can never change: the leading bits of SHA-256. */
public final class Hashes {

    private Hashes() {}

    /** 64 bits of a text's UTF-8. */
    public static long of(String text) {
        return sha256(text.getBytes(UTF_8)).getLong();
    }

    /** 128 bits. */
    public static UUID wide(byte[] content) {
        ByteBuffer hash = sha256(content);
        return new UUID(hash.getLong(), hash.getLong());
    }

    /** What orders a message among others: the hash of its key. One without a key is ordered with itself alone. */
    public static long ofKey(@Nullable String key, UUID id) {
        return of(key == null ? id.toString() : key);
    }

    /** The shard of a key's hash. */
    public static int shard(long keyHash, int shards) {
        return Math.floorMod(keyHash, shards);
    }

    private static ByteBuffer sha256(byte[] content) {
        try {
            return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(content));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }

    /** A share of a window, from zero to just under all of it. It uses the bits of a hash that its shard does not. */
    public static long share(long hash, long windowMs) {
        return Math.multiplyHigh(hash >>> 1, 2 * windowMs);
    }
}
