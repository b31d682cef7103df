package io.delaywheel.internal.delivery;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Destinations in the order of a number, and otherwise in the order in which they got it. Each has one place at most. */
final class Ranking {

    private record Place(long rank, long turn, DestinationState destination) {}

    private final NavigableSet<Place> order =
            new TreeSet<>(Comparator.comparingLong(Place::rank).thenComparingLong(Place::turn));
    private final Map<DestinationState, Place> places = new HashMap<>();
    private long turns;

    /** One that has this rank already keeps its place. */
    void put(DestinationState destination, long rank) {
        Place former = places.get(destination);
        if (former == null || former.rank() != rank) {
            remove(destination);
            Place place = new Place(rank, turns++, destination);
            places.put(destination, place);
            order.add(place);
        }
    }

    void remove(DestinationState destination) {
        Place place = places.remove(destination);
        if (place != null) {
            order.remove(place);
        }
    }

    /** The highest number if it has no place. */
    long rankOf(DestinationState destination) {
        Place place = places.get(destination);
        return place == null ? Long.MAX_VALUE : place.rank();
    }

    int size() {
        return places.size();
    }

    /** The lowest rank, or the highest number if it is empty. */
    long first() {
        return order.isEmpty() ? Long.MAX_VALUE : order.first().rank();
    }

    /** Removes and returns the first few whose rank is at most some number. */
    List<DestinationState> take(int most, long upToRank) {
        List<DestinationState> taken = new ArrayList<>();
        while (taken.size() < most && !order.isEmpty() && first() <= upToRank) {
            DestinationState destination = order.first().destination();
            remove(destination);
            taken.add(destination);
        }
        return taken;
    }
}
