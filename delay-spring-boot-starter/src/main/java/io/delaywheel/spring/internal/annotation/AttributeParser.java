package io.delaywheel.spring.internal.annotation;

import static java.util.Objects.requireNonNull;

import io.delaywheel.camel.internal.draft.DraftField;
import io.delaywheel.internal.Text;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.Expression;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.ParserContext;
import org.springframework.expression.common.CompositeStringExpression;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/** Parses the attributes on one method. Only the annotation's own text is ever parsed, never a value. */
final class AttributeParser {

    private static final SpelExpressionParser PARSER = new SpelExpressionParser();

    private final String method;
    private final Set<String> variables;
    private final UnaryOperator<String> placeholders;

    /** @param method the method's name, for errors */
    AttributeParser(String method, Set<String> variables, UnaryOperator<String> placeholders) {
        this.method = method;
        this.variables = variables;
        this.placeholders = placeholders;
    }

    /** A parser that knows one variable more. */
    AttributeParser with(String variable) {
        Set<String> all = new TreeSet<>(variables);
        all.add(variable);
        return new AttributeParser(method, all, placeholders);
    }

    /** Parses SpEL, whose value {@code reader} checks and converts. */
    <T extends @Nullable Object> AttributeValue<T> expression(
            String attribute, String text, Function<@Nullable Object, T> reader) {
        Expression expression = parse(attribute, text, null);
        return evaluated(attribute, call -> reader.apply(expression.getValue(call)));
    }

    /** Parses a literal or placeholder, which is read at once, or text with <code>#{expressions}</code>. */
    <T> AttributeValue<T> template(String attribute, String text, Function<@Nullable Object, T> reader) {
        String resolved;
        try {
            resolved = placeholders.apply(text);
            if (!text.contains("#{")) {
                return new AttributeValue.Fixed<>(reader.apply(resolved));
            }
        } catch (IllegalArgumentException e) {
            String hint = text.startsWith("#") && !text.startsWith("#{") ? " An expression goes in #{...}." : "";
            throw new IllegalArgumentException(attribute + ": " + e.getMessage() + hint, e);
        }
        Expression expression = parse(attribute, resolved, ParserContext.TEMPLATE_EXPRESSION);
        return evaluated(attribute, call -> reader.apply(evaluate(expression, call)));
    }

    /** Parses a condition. An empty one always holds. */
    AttributeValue<Boolean> condition(String text) {
        if (text.isBlank()) {
            return new AttributeValue.Fixed<>(true);
        }
        return expression("condition", text, value -> {
            if (value instanceof Boolean holds) {
                return holds;
            }
            throw new IllegalArgumentException("It gave " + kindOf(value) + ". Make it true or false.");
        });
    }

    /** Parses the name of a message. */
    AttributeValue<String> name(String text) {
        return expression(DraftField.NAME.name(), text, value -> requireNonNull(DraftField.NAME.read(value)));
    }

    static String kindOf(@Nullable Object value) {
        return value == null ? "null" : "a " + value.getClass().getTypeName();
    }

    private <T extends @Nullable Object> AttributeValue<T> evaluated(String attribute, AttributeValue<T> value) {
        return call -> {
            try {
                return value.valueIn(call);
            } catch (ExpressionException | IllegalArgumentException e) {
                throw new IllegalArgumentException(method + ", " + attribute + ": " + e.getMessage(), e);
            }
        };
    }

    /** SpEL would leave a null part out, and so make the name of another topic. */
    private static @Nullable Object evaluate(Expression expression, MethodCall call) {
        if (!(expression instanceof CompositeStringExpression composite)) {
            return expression.getValue(call);
        }
        StringBuilder text = new StringBuilder();
        for (Expression part : composite.getExpressions()) {
            Object value = part.getValue(call);
            if (value == null) {
                throw new IllegalArgumentException(
                        "The part " + part.getExpressionString() + " is null. Give it a default with ?:");
            }
            text.append(value);
        }
        return text.toString();
    }

    private Expression parse(String attribute, String text, @Nullable ParserContext context) {
        try {
            Expression expression =
                    context == null ? PARSER.parseExpression(text) : PARSER.parseExpression(text, context);
            Expression[] parts = expression instanceof CompositeStringExpression composite
                    ? composite.getExpressions()
                    : new Expression[] {expression};
            for (Expression part : parts) {
                if (part instanceof SpelExpression spel) {
                    check(spel.getAST(), true);
                }
            }
            return expression;
        } catch (ExpressionException | IllegalArgumentException | IllegalStateException e) {
            throw new IllegalArgumentException(
                    attribute + ": " + Text.quote(text) + " is not usable SpEL. " + e.getMessage(), e);
        }
    }

    /** @param onRoot whether a bare word here would be a property of the root object */
    private void check(SpelNode node, boolean onRoot) {
        if (node instanceof VariableReference || node instanceof FunctionReference) {
            String name = node.toStringAST().substring(1);
            if (!variables.contains(name) && !name.equals("root") && !name.equals("this")) {
                throw new IllegalArgumentException("#" + name + " is unknown; there are " + new TreeSet<>(variables)
                        + ". Arguments have their names only when compiled with -parameters.");
            }
        }
        if (onRoot
                && node instanceof PropertyOrFieldReference word
                && !MethodCall.ROOT_PROPERTIES.contains(word.getName())) {
            throw new IllegalArgumentException(word.getName() + " is unknown. Write #" + word.getName()
                    + " for an argument, or '" + word.getName() + "' for a text.");
        }
        boolean otherScope = node instanceof Selection || node instanceof Projection || node instanceof Indexer;
        for (int i = 0; i < node.getChildCount(); i++) {
            SpelNode child = node.getChild(i);
            boolean member = child instanceof PropertyOrFieldReference
                    && ((node instanceof CompoundExpression && i > 0) || (node instanceof InlineMap && i % 2 == 0));
            check(child, onRoot && !otherScope && !member);
        }
    }
}
