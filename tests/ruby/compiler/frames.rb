# What compiled code must show of frames that it has inlined or never made.
class Ledger
  def total(rows) = rows.sum { |row| amount(row) }
  def amount(row) = 10 / row
end

begin
  3.times { |i| Ledger.new.total([1, 2 - i]) }
rescue ZeroDivisionError => e
  p e.backtrace.map { |line| line[/:(\d+):/, 1].to_i }.uniq
end

def depth(n) = n == 0 ? 0 : 1 + depth(n - 1)
def endless(n) = [n].each { |m| endless(m + 1) }
p depth(9_000)
begin
  endless(0)
rescue SystemStackError => e
  p e.class
end

def digits(text) = text =~ /\d+/
def initials(words)
  words.map { |word| word =~ /(.)/ && digits("7") && $1 }
end
2.times { p initials(%w[ab cd]), $~ }

def given(&block) = [block_given?, send(:block_given?), [1].map { block_given? }, block&.call, __method__]
2.times { |i| p i == 0 ? given : given { :yes } }

def run(&block) = block.call(1)
class Proc
  def call(*) = :replaced
end
2.times { p run { :plain } }

original = Object.new
def original.to_s = super.size > 0
p original.clone.to_s

def descriptor_survives?
  file = File.open("/dev/null")
  number = file.fileno
  3.times { Array.new(50) { |i| i.to_s }; GC.start }
  File.exist?("/proc/self/fd/#{number}")
end
p descriptor_survives?
