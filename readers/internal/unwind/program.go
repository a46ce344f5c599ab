package unwind

// The DW_CFA instructions. The first three have an operand in their low six bits.
const (
	cfaAdvance = 0x40
	cfaOffset  = 0x80
	cfaRestore = 0xc0

	cfaNop              = 0x00
	cfaSetLocation      = 0x01
	cfaAdvance1         = 0x02
	cfaAdvance2         = 0x03
	cfaAdvance4         = 0x04
	cfaOffsetExtended   = 0x05
	cfaRestoreExtended  = 0x06
	cfaUndefined        = 0x07
	cfaSameValue        = 0x08
	cfaRegister         = 0x09
	cfaRememberState    = 0x0a
	cfaRestoreState     = 0x0b
	cfaDefine           = 0x0c
	cfaDefineRegister   = 0x0d
	cfaDefineOffset     = 0x0e
	cfaDefineExpression = 0x0f
	cfaExpression       = 0x10
	cfaOffsetSigned     = 0x11
	cfaDefineSigned     = 0x12
	cfaDefineOffsetSign = 0x13
	cfaValueOffset      = 0x14
	cfaValueOffsetSign  = 0x15
	cfaValueExpression  = 0x16
	cfaNegateSigningPC  = 0x2c
	cfaNegateSigning    = 0x2d
	cfaArgumentsSize    = 0x2e
	cfaNegativeOffset   = 0x2f
)

// maxRemembered bounds the nesting of DW_CFA_remember_state. Compilers use one level.
const maxRemembered = 32

// A row is the state of a frame at one address.
type row struct {
	cfa       source
	registers [columns]source
	signed    bool
}

// A program runs the instructions of a function until they pass a target address.
type program struct {
	*common
	base, location, target uint64
	row
	initial    row
	remembered []row
}

// run reports false if the instructions are damaged or unknown.
func (p *program) run(c cursor) bool {
	for c.more() && p.location <= p.target {
		op := c.u8()
		operand := uint64(op & 0x3f)
		switch op &^ 0x3f {
		case cfaAdvance:
			p.location += operand * p.codeAlign
		case cfaOffset:
			p.set(operand, source{how: savedAt, offset: c.uleb() * p.dataAlign})
		case cfaRestore:
			p.restore(operand)
		default:
			p.extended(op, &c)
		}
	}
	return !c.bad
}

func (p *program) extended(op byte, c *cursor) {
	switch op {
	case cfaNop:
	case cfaArgumentsSize:
		c.uleb()
	case cfaSetLocation:
		p.location = c.pointer(p.encoding, p.base)
	case cfaAdvance1, cfaAdvance2, cfaAdvance4:
		p.location += c.unsigned(1<<(op-cfaAdvance1)) * p.codeAlign

	case cfaOffsetExtended:
		p.set(c.uleb(), source{how: savedAt, offset: c.uleb() * p.dataAlign})
	case cfaOffsetSigned:
		p.set(c.uleb(), source{how: savedAt, offset: c.sleb() * p.dataAlign})
	case cfaNegativeOffset:
		p.set(c.uleb(), source{how: savedAt, offset: -c.uleb() * p.dataAlign})
	case cfaValueOffset:
		p.set(c.uleb(), source{how: besideCFA, offset: c.uleb() * p.dataAlign})
	case cfaValueOffsetSign:
		p.set(c.uleb(), source{how: besideCFA, offset: c.sleb() * p.dataAlign})
	case cfaRestoreExtended:
		p.restore(c.uleb())
	case cfaUndefined:
		p.set(c.uleb(), source{how: undefined})
	case cfaSameValue:
		p.set(c.uleb(), source{})
	case cfaRegister:
		p.set(c.uleb(), source{how: inRegister, register: column(c.uleb())})
	case cfaExpression:
		p.set(c.uleb(), source{how: savedAtResult, expression: c.block()})
	case cfaValueExpression:
		p.set(c.uleb(), source{how: computed, expression: c.block()})

	case cfaDefine:
		p.cfa = source{how: inRegister, register: column(c.uleb()), offset: c.uleb()}
	case cfaDefineSigned:
		p.cfa = source{how: inRegister, register: column(c.uleb()), offset: c.sleb() * p.dataAlign}
	case cfaDefineRegister:
		p.cfa.how, p.cfa.register = inRegister, column(c.uleb())
	case cfaDefineOffset:
		p.cfa.offset = c.uleb()
	case cfaDefineOffsetSign:
		p.cfa.offset = c.sleb() * p.dataAlign
	case cfaDefineExpression:
		p.cfa.how, p.cfa.expression = computed, c.block()

	case cfaNegateSigning, cfaNegateSigningPC:
		p.signed = !p.signed
	case cfaRememberState:
		p.remembered = append(p.remembered, p.row)
		c.bad = len(p.remembered) > maxRemembered
	case cfaRestoreState:
		last := len(p.remembered) - 1
		if c.bad = last < 0; !c.bad {
			p.row, p.remembered = p.remembered[last], p.remembered[:last]
		}
	default:
		c.bad = true
	}
}

// column folds the registers that are not followed, such as those of vectors, into one whose value is never known.
func column(register uint64) uint8 { return uint8(min(register, columns)) }

func (p *program) set(register uint64, s source) {
	if register < columns {
		p.registers[register] = s
	}
}

func (p *program) restore(register uint64) {
	if register < columns {
		p.registers[register] = p.initial.registers[register]
	}
}

func (p *program) rule() *Rule {
	if p.cfa.how == unchanged {
		return nil
	}
	r := &Rule{cfa: p.cfa, returnColumn: uint8(p.returnColumn), signal: p.signal, signed: p.signed}
	r.outermost = p.registers[p.returnColumn].how == undefined
	for i, s := range p.registers {
		if s.how != unchanged {
			r.changes = append(r.changes, change{uint8(i), s})
		}
	}
	return r
}
