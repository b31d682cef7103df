/**
 * Migrations, and which versions of the code may run on which tables.
 *
 * <ul>
 *   <li>Each statement of an {@code Addition} starts a line with {@code CREATE TABLE}, {@code CREATE INDEX} or
 *       {@code ALTER TABLE … ADD COLUMN}. By that, {@code ScriptStatements} leaves out what is already there, and
 *       {@code Compatibility} sees whether a script has been applied.
 *   <li>An index on a large table must be built without blocking the application's writes. On PostgreSQL it has a
 *       script of its own that says {@code CONCURRENTLY}, which {@code IndexBuild} runs outside Flyway.
 * </ul>
 */
@NullMarked
package io.delaywheel.internal.schema;

import org.jspecify.annotations.NullMarked;
