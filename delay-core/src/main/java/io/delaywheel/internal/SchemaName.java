package io.delaywheel.internal;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The schema of the tables. A setting that SQL could take without quotes, such as {@code Billing}, has its case folded
 * as SQL would. Any other, such as {@code order-service} or {@code "Billing"}, is taken letter by letter.
 *
 * <p>Internal: it is public for the other modules, and may change.
 *
 * @param stored the name in the database's catalogue
 * @param quoted the name as it stands in a statement
 */
public record SchemaName(String stored, String quoted) {

    private static final Pattern PLAIN = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
    private static final Pattern IN_QUOTES = Pattern.compile("([\"`])(.+)\\1");
    private static final Pattern TABLE_NAME = Pattern.compile("(?<![\\w@]|INDEX \\()delay_");

    /** The parts of each statement, kept once for all schemas. */
    private static final LoadingCache<String, String[]> AROUND_TABLES =
            Caffeine.newBuilder().maximumSize(500).executor(Runnable::run).build(sql -> TABLE_NAME.split(sql, -1));

    /** Reads the setting for a database. */
    public static SchemaName of(String setting, DatabaseMetaData product) throws SQLException {
        String stored = asStored(setting.strip(), product);
        String quote = product.getIdentifierQuoteString();
        return new SchemaName(stored, quote + stored.replace(quote, quote + quote) + quote);
    }

    private static String asStored(String setting, DatabaseMetaData product) throws SQLException {
        if (PLAIN.matcher(setting).matches()) {
            if (product.storesUpperCaseIdentifiers()) {
                return setting.toUpperCase(Locale.ROOT);
            }
            return product.storesLowerCaseIdentifiers() ? setting.toLowerCase(Locale.ROOT) : setting;
        }
        Matcher inQuotes = IN_QUOTES.matcher(setting);
        return inQuotes.matches() ? inQuotes.group(2) : setting;
    }

    /** Puts the schema before each of the wheel's tables in a statement. */
    public UnaryOperator<String> qualifier() {
        String prefix = quoted + ".delay_";
        return sql -> String.join(prefix, AROUND_TABLES.get(sql));
    }
}
