/**
 * The draft of a message, which every way in fills, and the rules for its fields.
 *
 * <p>The annotations, the template, Spring Integration and Camel routes all fill a {@code MessageDraft}. A
 * {@code DraftField} says how an attribute is read and written, so a new one is added once, and {@code DraftRules}
 * says which go together. From there:
 *
 * <ul>
 *   <li><b>{@code MessageDraft.build}:</b> Has {@code PayloadEncoder} write the payload, and makes the
 *       {@code DelayedMessage}.
 *   <li><b>{@code DelayGateway}:</b> Sends it as a {@code WheelCommand} through the {@code delay:} endpoint to
 *       {@code DelayProducer}, or runs the command itself while Camel is not running. A route's message is there
 *       already.
 *   <li><b>{@code JdbcScheduler}:</b> Is the {@code Scheduler} that the command calls, behind the user's interceptors.
 *       It has {@code Database} join the caller's transaction.
 *   <li><b>{@code Sends}:</b> Makes the {@code MessageRow} and its {@code Pointer}, and decides what happens to a
 *       name's holder. {@code NameLocking} inserts them in each database's way, and {@code BulkSend} many at once.
 * </ul>
 */
@NullMarked
package io.delaywheel.camel.internal.draft;

import org.jspecify.annotations.NullMarked;
