package io.delaywheel.spi;

import java.util.List;

/** Takes messages over from a topic, for intake. It is thread-safe, and each call commits on a connection of its own. */
public interface Adopter {

    /**
     * Stores messages that were read from a topic, each under the id that it had there. A message whose id is
     * remembered is left out, even if it was cancelled or delivered since.
     *
     * @param source the partition that they were read from
     * @return how many were new
     */
    int adopt(String source, List<Adoption> messages);

    /**
     * Forgets a bounded batch of the ids adopted from a source, up to and including a position. Call it only when the
     * source can never hand those messages over again, and repeat it until it returns zero.
     *
     * @return how many ids were forgotten
     */
    int forget(String source, Adoption.Position upTo);
}
