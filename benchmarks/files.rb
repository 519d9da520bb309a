# Writing and reading files: by line, whole, in chunks and at random places.
path = File.join(ENV["TEST_TMPDIR"] || ENV["TMPDIR"] || "/tmp", "ledger-#{Process.pid}.tsv")
total = 0

begin
  (ARGV[0] || 26).to_i.times do |round|
    File.open(path, "w") do |file|
      20_000.times do |i|
        file.puts "#{i}\taccount-#{i % 97}\t#{(i * 31 + round) % 10_000}"
        file.printf("%d\tfee\t%d\n", i, i % 9) if i % 10 == 0
      end
    end
    File.open(path, "a") { |file| 2000.times { |i| file << i << "\tlate\t" << 1 << "\n" } }

    balances = Hash.new(0)
    File.foreach(path) do |line|
      _id, account, amount = line.chomp.split("\t")
      balances[account] += amount.to_i
    end
    total += balances.values.max + File.readlines(path, chomp: true).count { |line| line.end_with?("7") }
    total += File.read(path).count("\n") + File.size(path)

    File.open(path, "rb") do |file|
      while (chunk = file.read(512))
        total += chunk.getbyte(0)
      end
      500.times do |i|
        file.seek(i * 701)
        total += file.gets.size
      end
    end
  end
ensure
  File.delete(path) if File.exist?(path)
end
puts total
