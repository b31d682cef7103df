package io.delaywheel.internal.schema;

import io.delaywheel.SchemaVersionException;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.jdbc.Database;
import io.delaywheel.internal.jdbc.Dialect;
import io.delaywheel.internal.jdbc.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether this code may run on a wheel's tables, and which of the {@link Addition additions} they have. */
public final class Compatibility {

    /** The value of {@code delay_wheel.format} that this code runs on. Only a change that older code cannot bear raises it. */
    public static final int FORMAT = 1;

    /** What this code announces in {@code delay_instance}. It rises when a path needs every deliverer to know it. */
    public static final int REVISION = 4;

    private static final Logger log = LoggerFactory.getLogger(Compatibility.class);

    private final Database database;
    private final Dialect.Kind kind;
    private volatile Set<Addition> present = Set.of();
    private volatile @Nullable String fault;

    public Compatibility(Database database) {
        this.database = database;
        this.kind = database.dialect().kind();
    }

    /**
     * Creates the tables, or brings them to this code's format.
     *
     * @throws SchemaVersionException if they are newer than this code
     */
    public void migrate() {
        if (kind == Dialect.Kind.POSTGRESQL && database.schema() == null) {
            database.alone(SchemaObjects::madeByHandElsewhere).ifPresent(schema -> {
                throw new SchemaVersionException(
                        "The delay tables were made by hand in the schema " + Text.quote(schema)
                                + ", which is not the first on the search path. Set schema to that to go on with them, or to"
                                + " another for a wheel of its own.");
            });
        }
        String found = Migrations.apply(database, Scripts.MIGRATIONS);
        if (found != null && MigrationVersion.fromVersion(found).isNewerThan(String.valueOf(FORMAT))) {
            throw new SchemaVersionException(
                    "The delay tables are at version " + found
                            + ", which is newer than this Delaywheel knows. Upgrade Delaywheel to the release that migrated them.");
        }
    }

    /** The error for tables that are not there. */
    public SchemaVersionException unreadable(Exception cause) {
        return new SchemaVersionException("The delay tables cannot be read (" + Text.reason(cause)
                + "). Switch migrate on, or apply " + firstScript() + " and then the scripts under "
                + Scripts.ADDITIONS.folder(kind) + ", all from the delay-core jar, and grant access to the tables.");
    }

    /** Finds out which additions the tables have, and warns of each that is missing. None of them keeps a start from going on. */
    public void findAdditions(boolean mayApply) {
        SchemaObjects objects = database.alone(this::objects);
        reportIfHalfMade(objects);
        takeIn(objects);
        List<Addition> beingBuilt = List.of();
        if (mayApply) {
            try {
                applyScripts();
                beingBuilt = buildIndexes();
            } catch (RuntimeException e) {
                log.warn("The delay tables could not be extended, and the next start tries again: {}", Text.reason(e));
            }
        }
        for (Addition addition : missing()) {
            if (!beingBuilt.contains(addition)) {
                log.warn("{}", lackOf(addition));
            }
        }
    }

    private void applyScripts() {
        if (lacksAScript()) {
            Migrations.apply(database, Scripts.ADDITIONS);
            database.alone(this::lookAgain);
        }
        if (lacksAScript()) {
            Migrations.applyAgain(database, Scripts.ADDITIONS);
            database.alone(this::lookAgain);
        }
    }

    private boolean lacksAScript() {
        return missing().stream()
                .anyMatch(one -> IndexBuild.in(one.script(kind)).isEmpty());
    }

    /** Returns the additions whose index is still being built. */
    private List<Addition> buildIndexes() {
        List<Addition> beingBuilt = new ArrayList<>();
        for (Addition addition : missing()) {
            Optional<IndexBuild> build = IndexBuild.in(addition.script(kind));
            if (build.isPresent() && !build.get().run(database, () -> database.alone(this::lookAgain))) {
                beingBuilt.add(addition);
            }
        }
        return beingBuilt;
    }

    private List<Addition> missing() {
        return Addition.of(kind).stream().filter(addition -> !has(addition)).toList();
    }

    /** Whether the tables had an addition when they were last looked at. */
    public boolean has(Addition addition) {
        return present.contains(addition);
    }

    /**
     * Refuses a feature whose addition is missing. It looks again first, so a script that was applied since the start counts.
     *
     * @throws SchemaVersionException naming the feature and its script
     */
    public void require(Session session, Addition addition) {
        if (!has(addition) && !lookAgain(session).contains(addition)) {
            throw new SchemaVersionException(lackOf(addition));
        }
    }

    /**
     * Takes in the format that the tables have now. Until they have this code's again, {@link #checkUsable} throws.
     *
     * @throws SchemaVersionException if it is another
     */
    public void checkFormat(int format) {
        fault = format == FORMAT
                ? null
                : "The delay tables are at version " + format + " and this Delaywheel needs " + FORMAT + ". "
                        + (format > FORMAT
                                ? "Upgrade Delaywheel to the release that migrated them."
                                : "Switch migrate on, or apply the newer scripts.");
        checkUsable();
    }

    /**
     * Guards a call on the tables.
     *
     * @throws SchemaVersionException if the tables were last seen in another format
     */
    public void checkUsable() {
        String current = fault;
        if (current != null) {
            throw new SchemaVersionException(current);
        }
    }

    /** Why this code may not use the tables any more. */
    public Optional<String> fault() {
        return Optional.ofNullable(fault);
    }

    /** Finds out anew which additions the tables have. An operator may have applied one, or a restore taken one away. */
    public Set<Addition> lookAgain(Session session) {
        return takeIn(objects(session));
    }

    private SchemaObjects objects(Session session) {
        return session.jdbc("list the tables", connection -> SchemaObjects.read(connection, kind, database.schema()));
    }

    /** It is no reason to refuse a start: an operator may have given an index another name. */
    private void reportIfHalfMade(SchemaObjects objects) {
        List<String> missing = objects.missingFrom(firstScript());
        if (!missing.isEmpty()) {
            log.error(
                    "The script {} has not been applied whole, or this user cannot see all of it: {} missing. Messages"
                            + " can fail or be doubled until that is mended. A start with migrate on finishes a script that"
                            + " was run by hand.",
                    firstScript(),
                    String.join(", ", missing) + (missing.size() == 1 ? " is" : " are"));
        }
    }

    private String firstScript() {
        return Scripts.MIGRATIONS.folder(kind) + "/V1__wheel.sql";
    }

    private Set<Addition> takeIn(SchemaObjects objects) {
        Set<Addition> found = Addition.of(kind).stream()
                .filter(addition -> objects.missingFrom(addition.script(kind)).isEmpty())
                .collect(Collectors.toUnmodifiableSet());
        present = found;
        return found;
    }

    private String lackOf(Addition addition) {
        return addition.feature() + " is off until the script " + addition.script(kind) + " from the delay-core jar is"
                + " applied, by hand or by a start with migrate on, and the user has access to what it creates.";
    }
}
