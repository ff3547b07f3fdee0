// The shape of a row of Instructions.td. An opcode of -1 says that a generation lacks the
// instruction; lists are in the order R600, R700, Evergreen, Cayman.

#ifndef TEPUI_R600_CLASSES_TD
#define TEPUI_R600_CLASSES_TD

include "llvm/TableGen/SearchableTable.td"
include "mlir/IR/EnumAttr.td"

// A C++ enumerator that Instructions.h describes.
class R600_Symbol<string text> { string symbol = text; }
def no : R600_Symbol<"Slots::None">;
def any : R600_Symbol<"Slots::Any">;
def vec : R600_Symbol<"Slots::Vector">;
def trans : R600_Symbol<"Slots::Trans">;
def pair : R600_Symbol<"Slots::Pair">;
def four : R600_Symbol<"Slots::Four">;
defvar anySlot = [any, any, any, any];
defvar vectorSlot = [vec, vec, vec, vec];
defvar transSlot = [trans, trans, trans, trans];
defvar twoSlots = [pair, pair, pair, pair];
defvar newPair = [no, no, pair, pair];
defvar fourSlots = [four, four, four, four];
defvar newVector = [no, no, vec, vec];

foreach flag = ["FloatIn", "FloatOut", "Commutes", "Predicate", "Kill", "Address", "Double",
                "Interpolates", "Reduces", "Chained", "LocalShare"] in
  def flag : R600_Symbol<"AluInfo::" # flag>;

class R600_Instruction<string mnemonic, string type, list<int> opcodes, string rest> {
  string name = mnemonic;
  code row = type # "::" # mnemonic # ", {" # !interleave(opcodes, ", ") # "}, " # rest;
}

// R700 has the ALU opcodes of R600, and Cayman those of Evergreen.
class Alu<string mnemonic, int sources, list<int> opcodes, list<R600_Symbol> slots,
          list<R600_Symbol> flags = []>
    : R600_Instruction<mnemonic, "AluOpcode",
        !foreach(g, [0, 1, 2, 3], !if(!eq(slots[g], no), -1, opcodes[!srl(g, 1)])),
        sources # ", {" # !interleave(!foreach(s, slots, s.symbol), ", ") # "}, " #
        !interleave(["0"] # !foreach(f, flags, f.symbol), " | ")>;
class Lds<string mnemonic, int sources, int opcode>
    : Alu<"LDS_" # mnemonic, sources, [-1, opcode], newVector, [LocalShare]>;

// Opcode 2 stands for all memory instructions: the next byte tells them apart, and the one after
// that tells apart those of the global data share.
class Fetch<string mnemonic, string form, list<int> opcodes>
    : R600_Instruction<mnemonic, "FetchOpcode", opcodes, "FetchForm::" # form>;
class Gds<string mnemonic, int opcode, int full = !or(!shl(opcode, 16), 0x402)>
    : Fetch<"GDS_" # mnemonic, "Gds", [-1, -1, full, full]>;

class Cf<string mnemonic, string form, list<int> opcodes>
    : R600_Instruction<mnemonic, "CfOpcode", opcodes, "CfForm::" # form>;

class Rat<string mnemonic, int number> {
  string name = mnemonic;
  int opcode = number;
}

class R600_Enum<string name, string summary, list<EnumCase> cases> : I32Enum<name, summary, cases> {
  let cppNamespace = "::tepui::r600";
}
class R600_Opcodes<string name, string summary, list<R600_Instruction> rows>
    : R600_Enum<name, summary, !foreach(i, !range(rows), I32EnumCase<rows[i].name, i>)>;

foreach kind = ["Alu", "Fetch", "Cf"] in
  def k#kind#Rows : GenericTable {
    let FilterClass = kind;
    let CppTypeName = kind # "Info";
    let Fields = ["row"];
    string TypeOf_row = "code";
  }

#endif // TEPUI_R600_CLASSES_TD
