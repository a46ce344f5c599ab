package printfmt

import "strings"

// maxDepth bounds the nesting of an expression. The kernel's GFP flags reach about 40.
const maxDepth = 256

type nodeKind uint8

const (
	literalNode nodeKind = iota // a number or a character, as written
	stringNode                  // text is unquoted
	nameNode                    // what the preprocessor left: an enum's member, or a field as a built-in's argument
	fieldNode                   // REC->text
	callNode                    // text(args)
	indexNode                   // args[0][args[1]]
	castNode                    // (text)args[0]
	sizeofNode                  // sizeof(text) or sizeof args[0]
	unaryNode                   // text args[0]
	binaryNode                  // args[0] text args[1]
	choiceNode                  // args[0] ? args[1] : args[2]
	bracesNode                  // {args}
)

type node struct {
	kind nodeKind
	text string
	args []*node
}

var precedence = map[token]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

// A parser that has failed sees no more tokens, so that every rule returns at once.
type parser struct {
	tokens []token
	depth  int
	failed bool
}

// parse returns nil for what is no C expression of the kinds that can be evaluated.
func parse(tokens []token) *node {
	p := parser{tokens: tokens}
	if n := p.expression(); !p.failed && len(p.tokens) == 0 {
		return n
	}
	return nil
}

func (p *parser) fail() *node {
	p.tokens, p.failed = nil, true
	return &node{}
}

func (p *parser) peek(i int) token {
	if i < len(p.tokens) {
		return p.tokens[i]
	}
	return ""
}

func (p *parser) next() token {
	t := p.peek(0)
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return t
}

func (p *parser) accept(t token) bool { return p.peek(0) == t && p.next() == t }

func (p *parser) expect(t token) {
	if !p.accept(t) {
		p.fail()
	}
}

func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		p.fail()
	}
}

func (p *parser) returnTo(depth int) { p.depth = depth }

func (p *parser) expression() *node {
	defer p.returnTo(p.depth)
	condition := p.binary(1)
	if !p.accept("?") {
		return condition
	}
	p.descend()
	then := condition
	if !p.accept(":") {
		then = p.expression()
		p.expect(":")
	} else if len(condition.args) > 0 {
		// Compiling a shared operand twice at each level would take exponential time.
		return p.fail()
	}
	return &node{kind: choiceNode, args: []*node{condition, then, p.expression()}}
}

func (p *parser) binary(least int) *node {
	defer p.returnTo(p.depth)
	left := p.unary()
	for precedence[p.peek(0)] >= least {
		operator := p.next()
		p.descend()
		left = &node{binaryNode, string(operator), []*node{left, p.binary(precedence[operator] + 1)}}
	}
	return left
}

func (p *parser) unary() *node {
	defer p.returnTo(p.depth)
	p.descend()
	switch t := p.peek(0); t {
	case "-", "+", "!", "~", "*", "&":
		return &node{unaryNode, string(p.next()), []*node{p.unary()}}
	case "sizeof":
		p.next()
		if name, length := p.typeName(); length > 0 {
			p.tokens = p.tokens[length:]
			return &node{kind: sizeofNode, text: name}
		}
		return &node{kind: sizeofNode, args: []*node{p.unary()}}
	}
	if name, length := p.typeName(); length > 0 && isCast(name, p.peek(length)) {
		p.tokens = p.tokens[length:]
		return &node{castNode, name, []*node{p.unary()}}
	}
	return p.postfix(p.primary())
}

// typeName looks ahead for names and stars in parentheses, and returns them and the count of tokens.
func (p *parser) typeName() (name string, length int) {
	if p.peek(0) != "(" || !p.peek(1).isName() || p.peek(1) == "REC" {
		return "", 0
	}
	var words []string
	i := 1
	for ; p.peek(i).isName(); i++ {
		words = append(words, string(p.peek(i)))
	}
	for ; p.peek(i) == "*" || p.peek(i) == "const"; i++ {
		words = append(words, string(p.peek(i)))
	}
	if p.peek(i) != ")" {
		return "", 0
	}
	return strings.Join(words, " "), i + 1
}

// isCast tells "(gfp_t) x" from "(SOME_FLAG) | x", where only the kernel knew which names are types.
func isCast(name string, next token) bool {
	_, known := ParseType(name, 8)
	return known || strings.Contains(name, " ") || next.isName() || next.isNumber() || next == "(" || next == "~" || next == "!"
}

func (p *parser) primary() *node {
	switch t := p.next(); {
	case t.isNumber() || t.isChar():
		return &node{kind: literalNode, text: string(t)}
	case t.isString():
		var text strings.Builder
		for text.WriteString(t.unquote()); p.peek(0).isString(); {
			text.WriteString(p.next().unquote())
		}
		return &node{kind: stringNode, text: text.String()}
	case t.isName() && p.accept("("):
		return &node{callNode, string(t), p.list(")")}
	case t.isName():
		return &node{kind: nameNode, text: string(t)}
	case t == "{":
		return &node{kind: bracesNode, args: p.list("}")}
	case t == "(":
		inner := p.expression()
		p.expect(")")
		return inner
	}
	return p.fail()
}

func (p *parser) list(closer token) (items []*node) {
	for !p.failed && !p.accept(closer) {
		if items = append(items, p.expression()); p.peek(0) != closer {
			p.expect(",")
		}
	}
	return items
}

func (p *parser) postfix(n *node) *node {
	for {
		switch {
		case n.kind == nameNode && n.text == "REC" && p.accept("->"):
			n = &node{kind: fieldNode, text: string(p.next())}
		case p.accept("["):
			p.descend()
			n = &node{kind: indexNode, args: []*node{n, p.expression()}}
			p.expect("]")
		default:
			return n
		}
	}
}

// uncast returns what is inside any casts.
func (n *node) uncast() *node {
	for n.kind == castNode {
		n = n.args[0]
	}
	return n
}
