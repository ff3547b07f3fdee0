// The compiler as a command.

#include "tepui/targets/dxil/RootSignature.h"
#include "tepui/targets/r600/Encoding.h"
#include "tepui/targets/text/Text.h"
#include "tepui/tools/driver/Files.h"
#include "tepui/tools/driver/Flags.h"
#include "tepui/tools/driver/Outputs.h"
#include "tepui/tools/driver/Progress.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/thread.h"

#include <atomic>
#include <ctime>

using namespace llvm;
using namespace tepui;
using namespace tepui::driver;

namespace {

/// clang runs on a thread of its own. To count its time, the process does one job at a time.
bool timesProcess(const Flags &flags) {
  return flags.stats &&
         any_of(flags.inputs, [](StringRef path) { return path.ends_with_insensitive(".cl"); });
}

/// One input, or all of them if they are linked. What it has to say waits, so that it comes in
/// the order of the inputs.
class Job {
public:
  Job(const Flags &flags, size_t first, size_t count)
      : flags(flags), first(first), paths(ArrayRef(flags.inputs).slice(first, count)) {}

  void run(Compiler &compiler, Outputs &outputs) {
    SmallVector<Input, 1> inputs;
    for (const std::string &path : paths) {
      if (Expected<Input> input = Input::read(path, flags.format))
        sources.push_back(inputs.emplace_back(std::move(*input)).source);
      else
        report(input.takeError());
    }
    Compilation result;
    if (succeeded) {
      result = compile(compiler, flags.options);
      messages += result.messages;
      succeeded = result.succeeded;
    }
    // The objects of an OpenCL program share one output.
    bool isShared = flags.outputs.size() == 1 && paths.size() > 1;
    for (size_t i = 0; i < flags.outputs.size() && flags.link && !isShared && succeeded; ++i)
      if (none_of(result.shaders, [&](const CompiledShader &shader) { return shader.source == i; }))
        report(failAbout(paths[i], "it has no entry point; give only one -o"));
    for (size_t i = 0; i < paths.size(); ++i) {
      SmallVector<const CompiledShader *, 1> shaders;
      for (const CompiledShader &shader : result.shaders)
        if (shader.source == i)
          shaders.push_back(&shader);
      if (flags.stats)
        addRows(compiler, paths[i], shaders);
      if (flags.listing)
        addListings(paths[i], shaders);
      if (!isShared)
        write(outputs, paths[i], flags.outputs.empty() ? "" : flags.outputs[first + i], shaders);
    }
    if (isShared)
      write(outputs, join(paths, ", "), flags.outputs[0],
            to_vector_of<const CompiledShader *>(make_pointer_range(result.shaders)));
  }

  bool succeeded = true;
  std::string messages, rows, listings;
  json::Array reflections;
  std::vector<dxil::Reflection> pipeline;

private:
  static double getMicroseconds(bool ofProcess) {
    timespec now;
    clock_gettime(ofProcess ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
  }

  void report(Error error) {
    if (!error)
      return;
    messages += toString(std::move(error)) + "\n";
    succeeded = false;
  }

  Compilation compile(Compiler &compiler, const CompileOptions &options) {
    auto isOpenCl = [](const Source &source) { return source.format == Source::Format::OpenCl; };
    bool hasClang = any_of(sources, isOpenCl);
    Compilation result;
    for (unsigned i = 0; i < flags.repeat; ++i) {
      double start = getMicroseconds(hasClang);
      Compilation next =
          flags.link ? compiler.link(sources, options) : compiler.compile(sources[0], options);
      double spent = getMicroseconds(hasClang) - start;
      microseconds = i ? std::min(microseconds, spent) : spent;
      result = std::move(next);
    }
    return result;
  }

  void addRows(Compiler &compiler, StringRef path, ArrayRef<const CompiledShader *> shaders) {
    raw_string_ostream out(rows);
    auto addSizes = [&](const CompiledShader &shader) {
      if (flags.options.target == Target::R600)
        out << shader.dwords << '\t' << shader.gprs << '\t' << shader.aluGroups << '\n';
      else
        out << shader.code.size() << '\t' << shader.instructions << '\n';
    };
    if (shaders.empty()) {
      out << toCell(path) << "\t-\t-\tfailed\t0.0\t";
      addSizes({});
    }
    for (const CompiledShader *shader : shaders) {
      if (shaders.size() > 1 && !flags.link) {
        CompileOptions alone = flags.options;
        alone.entry = shader->entry;
        compile(compiler, alone);
      }
      out << toCell(path) << '\t' << toCell(shader->entry) << '\t' << shader->stage << '\t'
          << (shader->code.empty() ? "failed" : "ok") << format("\t%.1f\t", microseconds);
      addSizes(*shader);
    }
  }

  void addListings(StringRef path, ArrayRef<const CompiledShader *> shaders) {
    raw_string_ostream out(listings);
    for (const CompiledShader *shader : shaders) {
      if (shader->code.empty())
        continue;
      out << "; " << escapeText(path) << ": " << escapeText(shader->entry) << ", " << shader->stage
          << '\n';
      report(r600::printAnnotatedListing({shader->code.data(), shader->code.size()}, out));
    }
  }

  void write(Outputs &outputs, StringRef path, const std::string &output,
             ArrayRef<const CompiledShader *> shaders) {
    if (succeeded && !output.empty() && shaders.size() > 1)
      report(failAbout(path,
                       "it has several entry points; choose one with --entry, or use --out-dir"));
    bool writesCode = !output.empty() || !flags.directory.empty() ||
                      !(flags.stats || flags.listing || flags.options.reflect);
    auto getPath = [&](const CompiledShader &shader) {
      return output.empty()
                 ? getOutputPath(flags.directory, path, shader, shaders, flags.options.target)
                 : output;
    };
    if (writesCode && shaders.empty())
      outputs.discard(getPath({}));
    for (const CompiledShader *shader : shaders) {
      if (writesCode && succeeded)
        report(outputs.write(getPath(*shader), {shader->code.data(), shader->code.size()},
                             shaders.size() > 1 ? path.str() + " (" + shader->entry + ")"
                                                : path.str()));
      else if (writesCode)
        outputs.discard(getPath(*shader));
      if (succeeded && flags.options.reflect) {
        if (shader->reflection)
          pipeline.push_back(*shader->reflection);
        reflections.push_back(toJSON(*shader));
        const std::string &file = paths[shader->source];
        (*reflections.back().getAsObject())["file"] =
            json::isUTF8(file) ? file : json::fixUTF8(file);
      }
    }
  }

  const Flags &flags;
  size_t first;
  ArrayRef<std::string> paths;
  SmallVector<Source, 1> sources;
  double microseconds = 0;
};

/// Gives the layout, for the reflection.
Expected<json::Value> writeRootSignature(ArrayRef<Job> jobs, StringRef path, Outputs &outputs) {
  std::vector<dxil::Reflection> shaders;
  for (const Job &job : jobs)
    append_range(shaders, job.pipeline);
  Expected<dxil::RootSignature> signature = dxil::RootSignature::layOut(shaders);
  if (!signature)
    return failAbout(path, toString(signature.takeError()));
  SmallString<0> bytes;
  signature->serialize(bytes);
  if (Error error = outputs.write(path, bytes, "--root-signature"))
    return std::move(error);
  return toJSON(*signature);
}

/// Writes the files that describe all the inputs together.
Error writeSummaries(const Flags &flags, MutableArrayRef<Job> jobs, bool succeeded,
                     Outputs &outputs) {
  json::Array reflections;
  for (Job &job : jobs)
    llvm::move(job.reflections, std::back_inserter(reflections));
  bool hasShaders = !reflections.empty();
  json::Object reflected{{"shaders", std::move(reflections)}};
  for (const std::string &path : {flags.rootSignature, flags.reflection})
    if (!path.empty())
      outputs.discard(path);
  if (!flags.rootSignature.empty() && succeeded) {
    Expected<json::Value> layout = writeRootSignature(jobs, flags.rootSignature, outputs);
    if (!layout)
      return layout.takeError();
    reflected["root_signature"] = std::move(*layout);
  }
  if (flags.reflection.empty() || !hasShaders)
    return Error::success();
  return outputs.write(flags.reflection,
                       formatv("{0:2}\n", json::Value(std::move(reflected))).str(), "--reflect");
}

} // namespace

int main(int argc, char **argv) {
  ignoreWriteSignals();
  Flags flags;
  if (Error error = Flags::parse(argc, argv).moveInto(flags)) {
    errs() << "tepuic: error: " << escapeText(toString(std::move(error))) << '\n';
    return 1;
  }
  std::vector<Job> jobs;
  for (size_t i = 0, step = flags.link ? flags.inputs.size() : 1; i < flags.inputs.size();
       i += step)
    jobs.emplace_back(flags, i, step);

  Outputs outputs(flags.filesRead);
  std::atomic<size_t> next = 0;
  Progress progress(jobs.size());
  auto work = [&] {
    Compiler compiler;
    for (size_t index; (index = next++) < jobs.size();) {
      jobs[index].run(compiler, outputs);
      progress.count(jobs[index].succeeded);
    }
  };
  std::vector<llvm::thread> threads;
  while (threads.size() + 1 < jobs.size() && !timesProcess(flags) &&
         threads.size() + 1 < hardware_concurrency(flags.jobs).compute_thread_count())
    threads.emplace_back(work);
  work();
  for (llvm::thread &thread : threads)
    thread.join();

  bool succeeded = true;
  raw_ostream &table = flags.takesStandardOutput ? errs() : outs();
  for (const Job &job : jobs)
    table << job.listings;
  if (flags.stats)
    table << "file\tentry\tstage\tstatus\tcpu_us\t"
          << (flags.options.target == Target::R600 ? "dwords\tgprs\talu_groups\n"
                                                   : "bytes\tinstructions\n");
  for (Job &job : jobs) {
    errs() << job.messages;
    table << job.rows;
    succeeded &= job.succeeded;
  }
  Error error = writeSummaries(flags, jobs, succeeded, outputs);
  error = joinErrors(joinErrors(std::move(error), outputs.finish()), flushStandardOutput());
  succeeded &= !error;
  logAllUnhandledErrors(std::move(error), errs());
  return !succeeded;
}
